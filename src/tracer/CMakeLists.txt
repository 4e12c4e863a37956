# Loaded into the user's test processes: it brings its own C++ runtime and exports only its entry points,
# so that it cannot clash with what they load.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(td_tracer MODULE ${sources})
target_include_directories(td_tracer PRIVATE .)
target_link_libraries(td_tracer PRIVATE td_assembly td_base_headers td_model_headers td_trace_log_headers)
target_compile_options(td_tracer PRIVATE -U_FORTIFY_SOURCE -foptimize-sibling-calls)
# TD_FAST_BUILD does not apply, so that the tests load the same tracer as users.
target_compile_options(td_tracer PRIVATE $<$<CONFIG:Release>:-O2>)
# The wrappers define functions of the C library, whose declarations other files include.
file(GLOB_RECURSE wrapper_sources interpose/*.cpp)
set_source_files_properties(${wrapper_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(td_tracer PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL,--as-needed,--gc-sections,--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/interpose/linux/exports.map)
set_target_properties(td_tracer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TD_SUPPORT_DIRECTORY}
                                           CXX_VISIBILITY_PRESET hidden)
