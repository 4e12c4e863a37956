td_module(suite PUBLIC td_fingerprint td_git td_msbuild td_execution td_selection PRIVATE td_frameworks)
