td_module(cli PUBLIC td_commands PRIVATE td_audit CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(td_cli PRIVATE TD_VERSION="${PROJECT_VERSION}")
# Parsing a command line is fast, and CLI11's templates are slow to optimize. -O0 is unsuitable, because the linker
# uses this module's instances of shared templates for the entire program.
if(NOT TD_FAST_BUILD)
  target_compile_options(td_cli PRIVATE -O1)
endif()

add_executable(td main.cpp)
target_link_libraries(td PRIVATE td_cli)
add_dependencies(td td-shim td_tracer)
