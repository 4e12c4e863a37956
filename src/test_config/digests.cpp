#include "td/test_config/digests.hpp"

#include "td/base/error.hpp"
#include "td/base/hash.hpp"
#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/git/indexed_file.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/failure_policy.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/run_settings.hpp"
#include "td/test_config/sources.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <optional>
#include <set>

namespace td::test_config {

namespace {

using Settings = std::vector<Setting>;

void flatten_json(const Json& value, const std::string& name, const std::string& key, Settings& settings) {
  if (!value.is_structured()) {
    settings.push_back({name, key, value.is_string() ? value.get<std::string>() : to_json_text(value)});
    return;
  }
  // The members of ConnectionStrings or Secrets are secrets, regardless of their names.
  const bool inherits_name = value.is_array() || is_secret_name(name);
  for (const auto& item : value.items()) {
    flatten_json(item.value(), inherits_name ? name : item.key(), key + "/" + item.key(), settings);
  }
}

Settings flatten_json(const Json& document) {
  Settings settings;
  flatten_json(document, "", "", settings);
  return settings;
}

class DigestBuilder {
public:
  DigestBuilder(const Configuration& configuration, const msbuild::Project& project,
                const msbuild::Target& target, fs::path root)
      : m_configuration(configuration), m_project(project), m_target(target), m_root(std::move(root)) {}

  std::map<std::string, std::string> build_digests() {
    const bool uses_platform = m_configuration.runner != TestRunner::vstest;
    add_part("configuration", {to_lower(m_target.get_property("Configuration"))});
    add_part("runner", {uses_platform ? "Microsoft.Testing.Platform" : "VSTest"});
    add_part("filter", {m_configuration.filter});
    add_part("run settings",
             format_settings(m_configuration.settings.get_test_settings(m_configuration.conventions),
                             &DigestBuilder::read_tracked_run_settings));
    add_part("arguments", format_arguments());
    add_part("environment variables",
             format_settings(get_variables(), &DigestBuilder::read_tracked_variables));
    if (const std::optional<fs::path> file = find_test_config_file(m_configuration)) {
      add_part("testconfig.json",
               format_settings(flatten_json(read_json(*file)), &DigestBuilder::read_tracked_test_config));
    }
    add_part("working directory",
             {uses_platform ? (m_configuration.directory / "").lexically_normal().string() : ""});
    add_part("test targets", m_configuration.hooks);
    return std::move(m_digests);
  }

private:
  std::string replace_root(const std::string& text) const {
    return replace_all(text, m_root.string(), "<root>");
  }

  void add_part(const char* name, const StringList& values) {
    Hasher hasher;
    for (const std::string& value : values) {
      hasher.add(replace_root(value));
    }
    if (!join(values, "").empty()) {
      m_digests[name] = to_hex(hasher.finish());
    }
  }

  // Returns KEY=VALUE for each of `settings`, sorted, or KEY alone for a secret that is not among the result
  // of `read_tracked`. That is called only if there is a secret, since it reads the git index.
  StringList format_settings(const Settings& settings,
                             Settings (DigestBuilder::*read_tracked)() const) const {
    std::optional<Settings> tracked;
    const auto is_tracked = [&](const Setting& setting) {
      if (!tracked) {
        tracked = (this->*read_tracked)();
      }
      return std::ranges::find(*tracked, setting) != tracked->end();
    };
    StringList lines;
    for (const Setting& setting : settings) {
      const bool is_masked = is_secret(setting.name, replace_root(setting.value)) && !is_tracked(setting);
      lines.push_back(is_masked ? setting.key : setting.key + "=" + setting.value);
    }
    std::ranges::sort(lines);
    return lines;
  }

  Settings get_variables() const {
    Settings variables;
    for (const auto& [name, value] : m_configuration.environment) {
      if (name != k_ignored_exit_codes_variable) {
        variables.push_back({name, name, value});
      }
    }
    return variables;
  }

  // Returns null if `file` is untracked, or if git's version of it is malformed, as a template can be.
  Json read_tracked_json(const fs::path& file) const {
    const std::optional<std::string> text = git::read_indexed_file(m_root, file);
    try {
      return text ? parse_config_text(*text, file) : Json();
    } catch (const Error&) {
      return {};
    }
  }

  Settings read_tracked_run_settings() const {
    const fs::path& file = m_configuration.settings_file;
    const std::optional<std::string> bytes =
        file.empty() ? std::nullopt : git::read_indexed_file(m_root, file);
    try {
      return bytes ? RunSettings(file, *bytes, m_configuration.conventions)
                         .get_test_settings(m_configuration.conventions)
                   : Settings();
    } catch (const Error&) {
      return {};
    }
  }

  // The file in effect is usually a copy in the output directory, so its possible sources are read too.
  Settings read_tracked_test_config() const {
    std::set<fs::path> files{find_test_config_file(m_configuration).value_or(""),
                             m_target.project.parent_path() / "testconfig.json"};
    for (const std::string& file : m_project.copied) {
      if (file.ends_with("testconfig.json")) {
        files.insert(m_root / file);
      }
    }
    Settings settings;
    for (const fs::path& file : files) {
      flatten_json(read_tracked_json(file), "", "", settings);
    }
    return settings;
  }

  Json read_tracked_launch_profile() const {
    const std::optional<fs::path> file = find_launch_settings_file(m_target.project);
    if (!file || m_configuration.launch_profile.empty()) {
      return {};
    }
    const Json document = read_tracked_json(*file);
    return get_member(get_member(document, "profiles"), m_configuration.launch_profile.c_str());
  }

  Settings read_tracked_variables() const {
    const Json profile = read_tracked_launch_profile();
    const Json& variables = get_member(profile, "environmentVariables");
    Settings settings;
    for (const auto& variable : variables.items()) {
      settings.push_back({variable.key(), variable.key(), get_string(variables, variable.key().c_str())});
    }
    return settings;
  }

  // Returns the arguments that are literals in the tracked launch profile and build files.
  StringList read_tracked_arguments() const {
    StringList arguments = split_command_line(get_string(read_tracked_launch_profile(), "commandLineArgs"));
    for (const std::string& file : m_project.build_files) {
      const std::string bytes = git::read_indexed_file(m_root, m_root / file).value_or("");
      pugi::xml_document document;
      document.load_buffer(bytes.data(), bytes.size());
      for (const pugi::xpath_node& property : document.select_nodes(
               "//TestingPlatformCommandLineArguments | //RunArguments | //StartArguments")) {
        append_strings(arguments, split_command_line(property.node().text().get()));
      }
    }
    return arguments;
  }

  StringList format_arguments() const {
    StringList arguments = get_test_arguments(m_configuration);
    for (std::string& argument : arguments) {
      argument = replace_root(argument);
    }
    StringList masked = mask_secrets(arguments);
    const StringList tracked = masked == arguments ? StringList() : read_tracked_arguments();
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (std::ranges::find(tracked, arguments[index]) != tracked.end()) {
        masked[index] = arguments[index];
      }
    }
    return masked;
  }

  const Configuration& m_configuration;
  const msbuild::Project& m_project;
  const msbuild::Target& m_target;
  fs::path m_root;
  std::map<std::string, std::string> m_digests;
};

} // namespace

std::map<std::string, std::string> compute_digests(const Configuration& configuration,
                                                   const msbuild::Project& project,
                                                   const msbuild::Target& target, const fs::path& root) {
  return DigestBuilder(configuration, project, target, root).build_digests();
}

} // namespace td::test_config
