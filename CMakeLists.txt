cmake_minimum_required(VERSION 3.25)
project(td VERSION 0.1.0 DESCRIPTION "Coverage-guided test-impact selection for .NET" LANGUAGES CXX)

option(TD_WERROR "Treat compiler warnings as errors" OFF)
option(TD_BUILD_TESTS "Build the tests" OFF)
option(TD_UNITY_BUILD "Compile several source files in each translation unit" OFF)
option(TD_FAST_BUILD "Minimize compile time, at the cost of a slower td" OFF)
option(TD_FUZZ "Build for libFuzzer, with sanitizers; needs Clang and TD_BUILD_TESTS" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# td finds what it loads into test hosts at ../lib/td from its own file, in the build tree and installed.
set(TD_SUPPORT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/td)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    # GCC 12 reports overlapping copies in std::string that cannot happen (GCC bug 105329).
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<BOOL:${TD_WERROR}>:-Werror>)

if(TD_FUZZ)
  add_compile_options(-g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dotnet.cmake)
include(cmake/libraries.cmake)
include(cmake/modules.cmake)
if(TD_FAST_BUILD)
  include(cmake/fast_build.cmake)
endif()

file(GLOB modules CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH module)
  add_subdirectory(${module})
  if(TD_FAST_BUILD)
    td_reuse_precompiled_headers(${module} td_precompiled_headers)
  endif()
endforeach()

install(TARGETS td DESTINATION bin)
install(PROGRAMS ci/td-ci DESTINATION bin)
install(DIRECTORY ${TD_SUPPORT_DIRECTORY} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(FILES LICENSE DESTINATION share/doc/td)

if(TD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TD_UNITY_BUILD)
  include(cmake/unity.cmake)
  # td-shim shares source files, and so their group properties, with td_execution.
  td_enable_unity_builds(${PROJECT_SOURCE_DIR} td-shim)
endif()
