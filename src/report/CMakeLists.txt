td_module(report PUBLIC td_model PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml Boost::headers)

# Embeds the HTML report's markup, style sheet and script in the program as one string.
foreach(part html css js)
  file(READ page/report.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
configure_file(page/page.hpp.in generated/page.hpp @ONLY)
target_include_directories(td_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
