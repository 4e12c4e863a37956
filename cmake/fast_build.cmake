# TD_FAST_BUILD minimizes compile time: it lowers the optimization level and precompiles library headers.

# td_add_precompiled_headers(TARGET [HEADER...]) defines TARGET, which precompiles the commonest library headers and
# each HEADER with the options of the current directory.
function(td_add_precompiled_headers target)
  # Nearly every translation unit includes these, directly or not. GCC instantiates the templates that a precompiled
  # header uses again in each unit, so a rarer header such as nlohmann/json.hpp costs more time than it saves.
  set(headers <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional> <string> <vector>)
  # scripts/lint uses Clang, and must report a missing include of any other header.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND headers <mutex> <set> <span> <unordered_map> <variant> <fmt/core.h>)
  endif()
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_precompile_headers(${target} PRIVATE ${headers} ${ARGN})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# Makes the static libraries and executables in and below `directory` use the headers that `header_target` precompiles.
# Position-independent code is incompatible with them.
function(td_reuse_precompiled_headers directory header_target)
  td_find_targets(${directory} targets STATIC_LIBRARY EXECUTABLE)
  foreach(target IN LISTS targets)
    get_target_property(is_position_independent ${target} POSITION_INDEPENDENT_CODE)
    if(is_position_independent)
      continue()
    endif()
    target_precompile_headers(${target} REUSE_FROM ${header_target})
    # A precompiled header is valid only under the macros that it was compiled with.
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
    get_target_property(sources ${target} SOURCES)
    get_target_property(source_directory ${target} SOURCE_DIR)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${source_directory})
      # A macro may configure a library, so it must precede the library's header.
      file(STRINGS ${source} macros REGEX "^#(define|undef) ")
      if(macros)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
endfunction()

set(CMAKE_CXX_FLAGS_RELEASE "-Og -DNDEBUG")
# GCC collects garbage only above this heap size, in KiB.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
td_add_precompiled_headers(td_precompiled_headers)
