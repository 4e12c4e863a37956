td_module(recording PUBLIC td_suite PRIVATE td_analysis td_coverage td_map td_trace_log)
