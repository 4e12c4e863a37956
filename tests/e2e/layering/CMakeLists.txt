# Checks that a target cannot include the headers of a module that it does not link. The two targets differ only in
# that dependency, and the first is part of every build.
add_library(declared_include OBJECT include_map.cpp)
target_link_libraries(declared_include PRIVATE td_model td_map)

add_library(undeclared_include OBJECT EXCLUDE_FROM_ALL include_map.cpp)
target_link_libraries(undeclared_include PRIVATE td_model)
# clang-tidy would report the error too.
set_target_properties(undeclared_include PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME "an undeclared include does not compile"
         COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target undeclared_include)
set_tests_properties(
  "an undeclared include does not compile"
  PROPERTIES LABELS layering
             ENVIRONMENT LC_ALL=C
             # The installation test runs Ninja in the same directory.
             RESOURCE_LOCK build_directory
             PASS_REGULAR_EXPRESSION "td/map/map\\.hpp(: No such file|' file not found)")
