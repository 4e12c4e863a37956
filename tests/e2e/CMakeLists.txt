# Runs the built td on temporary repositories, with real git and dotnet. Each case is a separate ctest test, so that
# cases run in parallel.
find_package(yaml-cpp REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(e2e ${sources})
target_link_libraries(e2e PRIVATE td_test_support td_test_azure td_report td_map td_execution nlohmann_json::nlohmann_json yaml-cpp)
target_compile_definitions(e2e PRIVATE TD_FAST_BUILD=$<BOOL:${TD_FAST_BUILD}>)

# The sandboxes restore into this directory instead of the user's, because some of its packages are modified.
set(package_directory ${PROJECT_BINARY_DIR}/nuget)
add_custom_command(
  OUTPUT ${package_directory}/precompiled.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${package_directory}
  COMMAND ${DOTNET} build ${CMAKE_CURRENT_SOURCE_DIR}/precompiled_packages -target:Precompile --verbosity quiet
          --disable-build-servers --packages ${package_directory} --artifacts-path ${CMAKE_CURRENT_BINARY_DIR}/packages
          -p:ImportDirectoryBuildProps=false -p:ImportDirectoryBuildTargets=false -p:ImportDirectoryPackagesProps=false
  COMMAND ${CMAKE_COMMAND} -E touch ${package_directory}/precompiled.stamp
  DEPENDS precompiled_packages/Packages.csproj
  VERBATIM)
add_custom_target(precompiled_packages DEPENDS ${package_directory}/precompiled.stamp)
add_dependencies(e2e td precompiled_packages)

include(Catch)
# Registers the cases that match `spec` with the ctest label `label`.
function(td_discover_cases label spec)
  set(properties LABELS ${label} TIMEOUT 900)
  catch_discover_tests(e2e TEST_SPEC "${spec}~[slow]~[mount]~[package]" PROPERTIES ${properties})
  # ctest starts the tests with the highest cost first, so that no long test runs alone at the end.
  catch_discover_tests(e2e TEST_SPEC "${spec}[slow]" PROPERTIES ${properties} COST 500)
  catch_discover_tests(e2e TEST_SPEC "${spec}[package]" PROPERTIES ${properties} COST 500 RESOURCE_LOCK build_directory)
  # Catch2 2 cannot skip a case at run time, so the case fails with this text.
  catch_discover_tests(e2e TEST_SPEC "${spec}[mount]" PROPERTIES ${properties} SKIP_REGULAR_EXPRESSION "Skipped:.this.system")
endfunction()
td_discover_cases(e2e "~[extended]")
td_discover_cases(extended "[extended]")

add_subdirectory(layering)
