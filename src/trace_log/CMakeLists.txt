td_module(trace_log PUBLIC td_base td_model_headers PRIVATE td_assembly)
