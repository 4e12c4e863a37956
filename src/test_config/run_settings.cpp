#include "td/test_config/run_settings.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <regex>
#include <sstream>

namespace td::test_config {

namespace {

constexpr std::string_view k_variables_path = "RunConfiguration.EnvironmentVariables";
constexpr int k_max_element_depth = 64;
constexpr std::size_t k_max_settings_size_mib = 16; // MiB.

struct DepthCheck final : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& /*node*/) override { return depth() <= k_max_element_depth; }
};

void flatten_element(pugi::xml_node node, const std::string& parent_path, std::vector<Setting>& settings) {
  const std::string name = node.attribute("name").as_string(node.name());
  const std::string path = fmt::format("{}.{}[{}]", parent_path, node.name(), node.attribute("name").value());
  for (const pugi::xml_attribute attribute : node.attributes()) {
    const std::string attribute_name = attribute.name();
    settings.push_back(
        {attribute_name == "value" ? name : attribute_name, path + "@" + attribute_name, attribute.value()});
  }
  // A comment or a CDATA section splits an element's text.
  std::string text;
  for (const pugi::xml_node child : node.children()) {
    if (child.type() == pugi::node_element) {
      flatten_element(child, path, settings);
    } else {
      text += child.value();
    }
  }
  if (!trim(text).empty()) {
    settings.push_back({name, path, std::string(trim(text))});
  }
}

std::string read_settings_file(const fs::path& file) {
  check_file_size(file, k_max_settings_size_mib);
  return read_file(file);
}

} // namespace

RunSettings::RunSettings() {
  m_document.append_child("RunSettings");
}

RunSettings::RunSettings(const fs::path& file, const FrameworkConventions& conventions)
    : RunSettings(file, read_settings_file(file), conventions) {}

RunSettings::RunSettings(const fs::path& file, std::string_view bytes,
                         const FrameworkConventions& conventions) {
  const pugi::xml_parse_result parsed = m_document.load_buffer(bytes.data(), bytes.size());
  if (!parsed) {
    throw Error(fmt::format("the run settings in {} are malformed: {} near byte {}", file.string(),
                            to_lower(parsed.description()), parsed.offset));
  }
  if (DepthCheck check; !m_document.traverse(check)) {
    throw Error(
        fmt::format("the run settings in {} nest more than {} deep", file.string(), k_max_element_depth));
  }
  if (!m_document.child("RunSettings")) {
    throw Error(fmt::format("{} contains no <RunSettings> element", file.string()));
  }
  StringList paths{"RunConfiguration.ResultsDirectory", "RunConfiguration.DotNetHostPath"};
  append_strings(paths, conventions.path_settings);
  for (const std::string& path : paths) {
    if (const std::string value = get_value(path); !value.empty()) {
      set_value(path, resolve_path(file.parent_path(), expand_variables(value)).string());
    }
  }
}

RunSettings::RunSettings(const RunSettings& other) {
  m_document.reset(other.m_document);
}

RunSettings& RunSettings::operator=(const RunSettings& other) {
  if (this != &other) {
    m_document.reset(other.m_document);
  }
  return *this;
}

pugi::xml_node RunSettings::find_element(std::string_view path) const {
  pugi::xml_node node = m_document.document_element();
  for (const std::string& name : split(path, '.')) {
    node = node.child(name.c_str());
  }
  return node;
}

pugi::xml_node RunSettings::create_element(std::string_view path) {
  pugi::xml_node node = m_document.document_element();
  for (const std::string& name : split(path, '.')) {
    const pugi::xml_node child = node.child(name.c_str());
    node = child.empty() ? node.append_child(name.c_str()) : child;
  }
  return node;
}

std::string RunSettings::get_value(std::string_view path) const {
  // A comment or a CDATA section splits an element's text.
  std::string text;
  for (const pugi::xml_node part : find_element(path).children()) {
    text += part.value();
  }
  return std::string(trim(text));
}

void RunSettings::set_value(std::string_view path, const std::string& value) {
  pugi::xml_node node = create_element(path);
  node.remove_children();
  node.text().set(value.c_str());
}

void RunSettings::remove_element(std::string_view path) {
  const pugi::xml_node node = find_element(path);
  node.parent().remove_child(node);
}

void RunSettings::apply_overrides(const StringList& pairs) {
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    std::string pair = pairs[index];
    if (pair.starts_with("TestRunParameters")) {
      // The shell may have split it at its spaces.
      while (!pair.ends_with("\")") && index + 1 < pairs.size()) {
        pair += " " + pairs[++index];
      }
      set_parameter(pair);
    } else if (const std::size_t equals = pair.find('='); equals > 0 && equals < pair.size() - 1) {
      set_value(pair.substr(0, equals), pair.substr(equals + 1));
    }
  }
}

void RunSettings::set_parameter(const std::string& pair) {
  static const std::regex k_start(
      R"re(^TestRunParameters\.Parameter\(name\s*=\s*"([^"]+)"\s*,\s*value\s*=\s*")re");
  std::smatch match;
  if (!std::regex_search(pair, match, k_start) || !match.suffix().str().ends_with("\")")) {
    throw Error("a TestRunParameters argument is malformed; write "
                R"(TestRunParameters.Parameter(name="NAME", value="VALUE"))");
  }
  const std::string name = match[1];
  const std::string rest = match.suffix();
  pugi::xml_node parameters = create_element("TestRunParameters");
  parameters.remove_child(parameters.find_child_by_attribute("Parameter", "name", name.c_str()));
  pugi::xml_node parameter = parameters.append_child("Parameter");
  parameter.append_attribute("name") = name.c_str();
  parameter.append_attribute("value") = rest.substr(0, rest.size() - 2).c_str();
}

platform::Environment RunSettings::get_variables() const {
  platform::Environment variables;
  for (const pugi::xml_node variable : find_element(k_variables_path).children()) {
    if (variable.type() == pugi::node_element) {
      variables[variable.name()] = variable.text().get();
    }
  }
  return variables;
}

void RunSettings::set_variables(const platform::Environment& variables) {
  remove_element(k_variables_path);
  for (const auto& [name, value] : variables) {
    create_element(k_variables_path).append_child(name.c_str()).text().set(value.c_str());
  }
}

StringList RunSettings::remove_coverage_collectors() {
  StringList names;
  for (const char* path :
       {"DataCollectionRunSettings.DataCollectors", "InProcDataCollectionRunSettings.InProcDataCollectors"}) {
    pugi::xml_node list = find_element(path);
    for (const pugi::xml_node collector : std::vector(list.begin(), list.end())) {
      const std::string name =
          collector.attribute("friendlyName").as_string(collector.attribute("uri").value());
      const std::string lower = to_lower(name);
      if (lower.find("cover") != std::string::npos || lower.find("blame") != std::string::npos) {
        names.push_back(name);
        list.remove_child(collector);
      }
    }
    // Even an empty list starts a collector process.
    if (list.first_child().empty()) {
      remove_element(split(path, '.').front());
    }
  }
  return names;
}

void RunSettings::remove_reporting_settings(const FrameworkConventions& conventions) {
  StringList paths{"LoggerRunSettings", "RunConfiguration.ResultsDirectory",
                   "RunConfiguration.TreatNoTestsAsError"};
  append_strings(paths, conventions.reporting_settings);
  for (const std::string& path : paths) {
    remove_element(path);
  }
}

std::vector<Setting> RunSettings::get_test_settings(const FrameworkConventions& conventions) const {
  RunSettings copy(*this);
  copy.remove_reporting_settings(conventions);
  StringList paths{"DataCollectionRunSettings", "InProcDataCollectionRunSettings",
                   std::string(k_filter_setting)};
  append_strings(paths, conventions.cosmetic_settings);
  for (const std::string& path : paths) {
    copy.remove_element(path);
  }
  std::vector<Setting> values;
  for (const pugi::xml_node section : copy.m_document.document_element().children()) {
    flatten_element(section, "", values);
  }
  return values;
}

std::string RunSettings::to_xml() const {
  std::ostringstream text;
  m_document.save(text, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
  return text.str();
}

} // namespace td::test_config
