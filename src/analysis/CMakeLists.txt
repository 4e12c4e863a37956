find_library(ZYDIS_LIBRARY Zydis REQUIRED)
td_module(analysis PUBLIC td_fingerprint td_trace_log PRIVATE ${ZYDIS_LIBRARY})
