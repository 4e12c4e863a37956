find_package(Catch2 2 REQUIRED)

# Test code is compiled far more often than it is profiled.
add_compile_options(-O0)
# An exception in an assertion then fails the test case instead of the assertion.
add_compile_definitions(CATCH_CONFIG_FAST_COMPILE)

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold TD_HAS_GOLD)
if(TD_FAST_BUILD AND TD_HAS_GOLD)
  add_link_options(-fuse-ld=gold)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(td_test_support STATIC ${support_sources})
target_include_directories(td_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(td_test_support PUBLIC TD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  TD_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(td_test_support PUBLIC Catch2::Catch2 td_platform)

# The quick tier: one program per module, from the directory of the same name. An optional unit.cmake in that
# directory adds fixtures and libraries.
file(GLOB unit_directories LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
add_custom_target(unit_tests)
foreach(module IN LISTS unit_directories)
  file(GLOB sources CONFIGURE_DEPENDS unit/${module}/*.cpp)
  add_executable(unit_${module} ${sources})
  target_include_directories(unit_${module} PRIVATE ${PROJECT_SOURCE_DIR}/src/${module})
  target_link_libraries(unit_${module} PRIVATE td_test_support)
  # The tracer is a loadable module, which cannot be linked.
  if(NOT module STREQUAL "tracer")
    target_link_libraries(unit_${module} PRIVATE td_${module})
  endif()
  include(${CMAKE_CURRENT_SOURCE_DIR}/unit/${module}/unit.cmake OPTIONAL)
  add_dependencies(unit_tests unit_${module})
  add_test(NAME unit_${module} COMMAND unit_${module})
  set_tests_properties(unit_${module} PROPERTIES LABELS unit)
endforeach()

add_subdirectory(fuzz)
add_subdirectory(reports)
add_subdirectory(e2e)

if(TD_FAST_BUILD)
  td_add_precompiled_headers(td_test_precompiled_headers <catch2/catch.hpp>)
  td_reuse_precompiled_headers(${CMAKE_CURRENT_SOURCE_DIR} td_test_precompiled_headers)
endif()
