# Defines td_NAME_headers, whose include path has only the public headers of the module NAME, as "td/NAME/HEADER".
# A target that does not link it cannot include them.
function(td_module_headers name)
  set(directory ${PROJECT_BINARY_DIR}/modules/${name}/include)
  file(MAKE_DIRECTORY ${directory}/td)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/td/${name} ${directory}/td/${name} SYMBOLIC)
  add_library(td_${name}_headers INTERFACE)
  target_include_directories(td_${name}_headers INTERFACE ${directory})
endfunction()

# td_module(NAME [PUBLIC LIBRARIES...] [PRIVATE LIBRARIES...]) builds the current directory as the static library
# td_NAME. PUBLIC is for the libraries that the module's public headers include. A module links only those below it
# in docs/architecture.md.
function(td_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(td_${name} STATIC ${sources})
  td_module_headers(${name})
  target_link_libraries(td_${name} PUBLIC td_${name}_headers)
  target_include_directories(td_${name} PRIVATE .)
  target_link_libraries(td_${name} ${ARGN})
endfunction()

# Sets `output_variable` to the targets in and below `directory` whose TYPE is one of the remaining arguments.
function(td_find_targets directory output_variable)
  set(matches)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type IN_LIST ARGN)
      list(APPEND matches ${target})
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    td_find_targets(${subdirectory} nested_matches ${ARGN})
    list(APPEND matches ${nested_matches})
  endforeach()
  set(${output_variable} ${matches} PARENT_SCOPE)
endfunction()
