td_module(git PUBLIC td_base PRIVATE td_platform PkgConfig::libgit2)
