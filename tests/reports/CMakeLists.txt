# A mock of the test API of Azure DevOps, on loopback.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
add_library(td_test_azure STATIC azure_server.cpp)
target_link_libraries(td_test_azure PUBLIC td_test_support PRIVATE PkgConfig::httplib nlohmann_json::nlohmann_json)
target_link_libraries(unit_publish PRIVATE td_test_azure)

add_executable(browser_report browser_test.cpp)
target_link_libraries(browser_report PRIVATE td_test_support td_report)
add_test(NAME browser_report COMMAND browser_report)
set_tests_properties(browser_report PROPERTIES LABELS browser)
