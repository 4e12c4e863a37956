#include "coverage_settings.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

namespace td::coverage {

namespace {

using test_config::Json;

// Applies Coverlet's setting `name`, whose `value` is a comma-separated list. Ignores other settings.
void add_coverlet_setting(std::string_view name, std::string_view value, CoverageSettings& settings) {
  const std::string key = to_lower(replace_all(trim(name), "-", ""));
  StringList* list = key == "include"              ? &settings.type_filters.included
                     : key == "exclude"            ? &settings.type_filters.excluded
                     : key == "excludebyattribute" ? &settings.excluded_attribute_names
                     : key == "excludebyfile"      ? &settings.excluded_file_globs
                                                   : nullptr;
  if (list != nullptr) {
    test_config::append_strings(*list, split(replace_all(value, "\"", ""), ','));
  } else if (key == "skipautoprops" || key == "skipautoproperties") {
    settings.skips_auto_properties =
        settings.skips_auto_properties || equals_ignoring_case(trim(value), "true");
  }
}

// Adds `pattern` to the list `direction`, which is "Include" or "Exclude", of Microsoft's setting `name`.
void add_microsoft_pattern(std::string_view name, std::string_view direction, std::string_view pattern,
                           CoverageSettings& settings) {
  const std::string key = to_lower(name);
  PatternLists* lists = key == "modulepaths"  ? &settings.module_paths
                        : key == "functions"  ? &settings.functions
                        : key == "attributes" ? &settings.attributes
                        : key == "sources"    ? &settings.sources
                                              : nullptr;
  if (lists != nullptr && !trim(pattern).empty()) {
    (equals_ignoring_case(direction, "Include") ? lists->included : lists->excluded)
        .emplace_back(trim(pattern));
  }
}

// Reads each collector's <Configuration> in `document`, or its root if that is one.
void read_xml_settings(const pugi::xml_document& document, CoverageSettings& settings) {
  for (const pugi::xpath_node& match :
       document.select_nodes("/Configuration | //DataCollector/Configuration")) {
    for (const pugi::xml_node setting : match.node().children()) {
      add_coverlet_setting(setting.name(), setting.text().get(), settings);
    }
    for (const pugi::xpath_node& pattern : match.node().select_nodes("CodeCoverage/*/*/*")) {
      const pugi::xml_node direction = pattern.node().parent();
      add_microsoft_pattern(direction.parent().name(), direction.name(), pattern.node().text().get(),
                            settings);
    }
  }
}

// .NET ignores the letter case of configuration keys.
const Json& find_section(const Json& root, std::initializer_list<std::string_view> names) {
  static const Json k_empty_section = Json::object();
  const Json* section = &root;
  for (const std::string_view name : names) {
    const Json* child = &k_empty_section;
    for (const auto& member : section->items()) {
      child =
          member.value().is_object() && equals_ignoring_case(member.key(), name) ? &member.value() : child;
    }
    section = child;
  }
  return *section;
}

// Returns the elements of the array `value`, or `value` itself, as text.
StringList list_values(const Json& value) {
  StringList texts;
  for (const Json& element : value) {
    texts.push_back(element.is_string() ? element.get<std::string>() : test_config::to_json_text(element));
  }
  return texts;
}

void read_coverlet_json(const Json& section, CoverageSettings& settings) {
  for (const auto& setting : section.items()) {
    add_coverlet_setting(setting.key(), join(list_values(setting.value()), ","), settings);
  }
}

void read_microsoft_json(const Json& configuration, CoverageSettings& settings) {
  read_coverlet_json(configuration, settings); // For SkipAutoProperties.
  for (const auto& setting : find_section(configuration, {"CodeCoverage"}).items()) {
    for (const auto& direction : setting.value().items()) {
      for (const std::string& pattern :
           setting.value().is_object() ? list_values(direction.value()) : StringList()) {
        add_microsoft_pattern(setting.key(), direction.key(), pattern, settings);
      }
    }
  }
}

void read_microsoft_file(const fs::path& file, CoverageSettings& settings) {
  if (equals_ignoring_case(file.extension().string(), ".json")) {
    return read_microsoft_json(find_section(test_config::read_json(file), {"Configuration"}), settings);
  }
  const std::string bytes = read_file(file);
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(bytes.data(), bytes.size()); !parsed) {
    throw Error(fmt::format("the coverage settings in {} are malformed: {} near byte {}", file.string(),
                            to_lower(parsed.description()), parsed.offset));
  }
  read_xml_settings(document, settings);
}

void read_platform_settings(const test_config::Configuration& configuration, CoverageSettings& settings) {
  constexpr std::string_view k_option_prefix = "coverlet-";
  for (const std::string& name : configuration.options.get_names()) {
    if (name.starts_with(k_option_prefix)) {
      const StringList values = configuration.options.get_values(name);
      add_coverlet_setting(name.substr(k_option_prefix.size()),
                           name.ends_with("props") && values.empty() ? "true" : join(values, ","), settings);
    }
  }
  if (const std::string file = configuration.options.get_value("coverage-settings"); !file.empty()) {
    read_microsoft_file(configuration.directory / file, settings);
  }
  const Json test_config = test_config::read_test_config(configuration);
  read_microsoft_json(find_section(test_config, {"codeCoverage", "Configuration"}), settings);
  const Json& coverlet = find_section(test_config, {"platformOptions", "Coverlet"});
  read_coverlet_json(coverlet, settings);
  if (const fs::path file = configuration.assembly.parent_path() / "coverlet.mtp.appsettings.json";
      coverlet.empty() && fs::exists(file)) {
    read_coverlet_json(find_section(test_config::read_json(file), {"Coverlet"}), settings);
  }
}

// Reads values such as "XPlat Code Coverage;Exclude=[*]*.Migrations.*" from the --collect options.
void read_collect_options(const StringList& options, CoverageSettings& settings) {
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (options[index].starts_with("--collect") || (index > 0 && options[index - 1] == "--collect")) {
      const StringList pairs = split(options[index], ';');
      for (std::size_t pair = 1; pair < pairs.size(); ++pair) {
        const std::size_t equals = pairs[pair].find('=');
        add_coverlet_setting(pairs[pair].substr(0, equals), pairs[pair].substr(equals + 1), settings);
      }
    }
  }
}

} // namespace

CoverageSettings read_coverage_settings(const execution::Module& module,
                                        const test_config::TestArguments& arguments) {
  CoverageSettings settings;
  if (module.configuration) {
    pugi::xml_document run_settings;
    run_settings.load_string(module.configuration->settings.to_xml().c_str());
    read_xml_settings(run_settings, settings);
    if (module.configuration->runner != test_config::TestRunner::vstest) {
      read_platform_settings(*module.configuration, settings);
    }
  }
  read_collect_options(arguments.options, settings);
  if (module.target.packages.contains("coverlet.msbuild")) {
    for (const char* name : {"Include", "Exclude", "ExcludeByAttribute", "ExcludeByFile", "SkipAutoProps"}) {
      add_coverlet_setting(name, msbuild::unescape_from_msbuild(module.target.get_property(name)), settings);
    }
  }
  return settings;
}

} // namespace td::coverage
