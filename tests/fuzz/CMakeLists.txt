# One set of targets serves libFuzzer (scripts/fuzz) and a quick seeded test.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/Sample.dll)
add_custom_command(
  OUTPUT ${sample}
  COMMAND ${DOTNET} exec ${DOTNET_SDK}/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -target:library
          -deterministic -warnaserror -r:${DOTNET_SDK}/ref/netstandard.dll -r:${DOTNET_SDK}/ref/mscorlib.dll
          -unsafe -nullable -debug:embedded -resource:${PROJECT_SOURCE_DIR}/LICENSE -out:${sample}
          ${CMAKE_CURRENT_SOURCE_DIR}/sample/Sample.cs
  DEPENDS sample/Sample.cs
  VERBATIM)
add_custom_target(fuzz_sample DEPENDS ${sample})

add_library(td_fuzz_targets STATIC analysis_targets.cpp assembly_targets.cpp coverage_targets.cpp git_targets.cpp runner_targets.cpp targets.cpp)
target_include_directories(td_fuzz_targets PUBLIC .. ${PROJECT_SOURCE_DIR}/src/execution ${PROJECT_SOURCE_DIR}/src/frameworks
                                                  ${PROJECT_SOURCE_DIR}/src/git ${PROJECT_SOURCE_DIR}/src/analysis)
target_compile_definitions(td_fuzz_targets PRIVATE TD_SAMPLE="${sample}")
target_link_libraries(td_fuzz_targets PUBLIC td_analysis td_frameworks td_execution td_git td_report)
add_dependencies(td_fuzz_targets fuzz_sample)

add_executable(seeded_fuzz limits_test.cpp seeded_test.cpp)
target_link_libraries(seeded_fuzz PRIVATE td_fuzz_targets td_test_support)
add_dependencies(unit_tests seeded_fuzz)
add_test(NAME seeded_fuzz COMMAND seeded_fuzz)
set_tests_properties(seeded_fuzz PROPERTIES LABELS unit)

# Compiled in every build, so that it is checked in every build.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC td_fuzz_targets)
if(TD_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
endif()
