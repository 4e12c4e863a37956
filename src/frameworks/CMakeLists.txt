td_module(frameworks PUBLIC td_assembly td_base td_model td_platform td_test_config td_msbuild PRIVATE fmt::fmt)
