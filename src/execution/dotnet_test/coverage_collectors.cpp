#include "coverage_collectors.hpp"

#include "td/base/text.hpp"

#include <pugixml.hpp>

#include <sstream>

namespace td::execution {

namespace {

// `collector` is a friendly name or a URI, optionally followed by ";" and settings.
bool is_coverage_collector(std::string_view collector) {
  return to_lower(collector.substr(0, collector.find(';'))).find("cover") != std::string::npos;
}

} // namespace

void remove_coverage_arguments(test_config::TestArguments& arguments) {
  if (arguments.platform_mode) {
    return;
  }
  constexpr std::string_view k_collect_option = "--collect";
  std::vector<std::string> remaining;
  bool has_other_collector = false;
  for (std::size_t index = 0; index < arguments.options.size(); ++index) {
    const std::string& option = arguments.options[index];
    const std::size_t separator = option.find_first_of("=:");
    const bool has_separate_value = separator == std::string::npos && index + 1 < arguments.options.size();
    if (option.substr(0, separator) != k_collect_option) {
      remaining.push_back(option);
    } else if (is_coverage_collector(has_separate_value ? arguments.options[index + 1]
                                                        : option.substr(separator + 1))) {
      index += has_separate_value ? 1 : 0;
    } else {
      remaining.push_back(option);
      has_other_collector = true;
    }
  }
  // Without its collector, such a setting would declare one that has no name.
  if (!has_other_collector && remaining.size() < arguments.options.size()) {
    std::erase_if(arguments.trailing,
                  [](const std::string& pair) { return pair.starts_with("DataCollectionRunSettings."); });
  }
  remaining.emplace_back("-p:CollectCoverage=false");
  arguments.options = std::move(remaining);
}

void remove_coverage_options(test_config::PlatformOptions& options) {
  options.remove_options_if(
      [](std::string_view name) { return name.starts_with("coverage") || name.starts_with("coverlet"); });
}

std::optional<std::string> disable_coverage_collectors(const std::string& xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  bool has_collector = false;
  for (const pugi::xpath_node& match : document.select_nodes("/*/*/*/DataCollector")) {
    pugi::xml_node collector = match.node();
    if (is_coverage_collector(
            collector.attribute("friendlyName").as_string(collector.attribute("uri").value()))) {
      collector.remove_attribute("enabled");
      collector.append_attribute("enabled") = "false";
      has_collector = true;
    }
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
  return has_collector ? std::optional(text.str()) : std::nullopt;
}

} // namespace td::execution
