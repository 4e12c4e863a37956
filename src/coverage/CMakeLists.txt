td_module(coverage PUBLIC td_suite PRIVATE td_analysis td_test_config td_trace_log)
