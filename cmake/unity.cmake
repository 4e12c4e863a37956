# Unity builds. Parsing library headers and instantiating their templates is most of the cost of compiling or
# linting a source file, and the files of one translation unit pay it once. Files that define the same
# namespace-scope name are put in different units, so file-local names need not be unique within a target.

set(TD_MAX_UNITY_GROUP_SIZE 32)

# Sets `output_variable` to the unqualified names that `source_text` declares at namespace scope. Relies on
# .clang-format, under which only those declarations start in the first column.
function(td_find_declared_names source_text output_variable)
  # Semicolons and square brackets are list syntax in CMake.
  string(REGEX REPLACE "[][;]" "(" source_text "${source_text}")
  string(REGEX MATCHALL "\n[A-Za-z][^\n({=]*[({=]" declarations "${source_text}")
  set(names)
  foreach(declaration IN LISTS declarations)
    string(REGEX REPLACE "( final)? : .*" "{" declaration "${declaration}")
    if(NOT declaration MATCHES "^\n(namespace|using namespace|TEST_CASE)"
       AND declaration MATCHES "[\n ]([A-Za-z0-9_]+) ?[({=]$")
      list(APPEND names ${CMAKE_MATCH_1})
    endif()
  endforeach()
  set(${output_variable} ${names} PARENT_SCOPE)
endfunction()

# Sets `output_variable` to the names of the constants that `source_text` declares in any scope.
function(td_find_constants source_text output_variable)
  string(REGEX REPLACE "[][;]" "(" source_text "${source_text}")
  string(REGEX MATCHALL " k_[a-z0-9_]+( = |[({])" declarations "${source_text}")
  string(REGEX MATCHALL "k_[a-z0-9_]+" names "${declarations}")
  set(${output_variable} ${names} PARENT_SCOPE)
endfunction()

# Assigns each source of `target` to the first group that is not full and has no conflicting name. A namespace-scope
# name conflicts with another one, and with a local constant, which would shadow it.
function(td_group_sources target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_directory ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${source_directory})
    if(NOT source MATCHES "\\.cpp$" OR NOT EXISTS ${source})
      continue()
    endif()
    file(READ ${source} source_text)
    # A macro would affect the files that follow. A source without a group is compiled separately.
    if(source_text MATCHES "(^|\n)#(define|undef) ")
      continue()
    endif()
    td_find_declared_names("${source_text}" names)
    td_find_constants("${source_text}" constants)
    foreach(group RANGE 1000)
      set(unique_names ${names})
      list(REMOVE_ITEM unique_names "" ${names_in_${group}} ${constants_in_${group}})
      set(unique_constants ${constants})
      list(REMOVE_ITEM unique_constants "" ${names_in_${group}})
      list(LENGTH sources_in_${group} group_size)
      if("${unique_names}" STREQUAL "${names}" AND "${unique_constants}" STREQUAL "${constants}"
         AND group_size LESS TD_MAX_UNITY_GROUP_SIZE)
        list(APPEND constants_in_${group} ${constants})
        list(APPEND names_in_${group} ${names})
        list(APPEND sources_in_${group} ${source})
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
        break()
      endif()
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source file for a header, in which a type from an anonymous namespace is a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Enables unity builds for the libraries and executables in and below `directory`, except the targets named in the
# remaining arguments.
function(td_enable_unity_builds directory)
  td_find_targets(${directory} targets STATIC_LIBRARY MODULE_LIBRARY EXECUTABLE)
  list(REMOVE_ITEM targets ${ARGN})
  foreach(target IN LISTS targets)
    td_group_sources(${target})
  endforeach()
endfunction()
