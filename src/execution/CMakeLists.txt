td_module(execution PUBLIC td_base td_frameworks td_model td_platform td_test_config td_msbuild
          PRIVATE td_assembly fmt::fmt Threads::Threads)

configure_file(dotnet_test/skip.targets ${TD_SUPPORT_DIRECTORY}/skip.targets COPYONLY)

add_executable(td-shim shim/main.cpp common/frames.cpp)
target_include_directories(td-shim PRIVATE .)
target_link_libraries(td-shim PRIVATE td_assembly td_base td_platform)
target_link_options(td-shim PRIVATE LINKER:--as-needed)
set_target_properties(td-shim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TD_SUPPORT_DIRECTORY})

set(logger ${TD_SUPPORT_DIRECTORY}/logger/Td.TestLogger.dll)
add_custom_command(
  OUTPUT ${logger}
  # The checkout may be inside another repository, whose settings must not apply.
  COMMAND ${DOTNET} build ${CMAKE_CURRENT_SOURCE_DIR}/vstest/logger --configuration Release --verbosity quiet
          --disable-build-servers --no-incremental --artifacts-path ${CMAKE_CURRENT_BINARY_DIR}/logger
          --output ${TD_SUPPORT_DIRECTORY}/logger -p:ImportDirectoryBuildProps=false
          -p:ImportDirectoryBuildTargets=false -p:ImportDirectoryPackagesProps=false
  DEPENDS vstest/logger/TestLogger.cs vstest/logger/Td.TestLogger.csproj
  VERBATIM)
add_custom_target(td_logger DEPENDS ${logger})
add_dependencies(td_execution td_logger)
