find_package(ZLIB REQUIRED)

# The tracer links this module too, so it uses only the header-only parts of base.
td_module(assembly PRIVATE td_base_headers ZLIB::ZLIB)
set_target_properties(td_assembly PROPERTIES POSITION_INDEPENDENT_CODE ON)
# The tracer rewrites IL with this module in each test host, so it is optimized under TD_FAST_BUILD too. The tracer's
# link discards the functions that it does not call.
target_compile_options(td_assembly PRIVATE $<$<CONFIG:Release>:-O2> -ffunction-sections)
# The tracer must not link the object file that needs zlib.
set_source_files_properties(pdb.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
