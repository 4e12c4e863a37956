// `dotnet test` has two command lines: that of VSTest mode, and that of Microsoft.Testing.Platform mode,
// which global.json or DOTNET_TEST_RUNNER selects. dotnet forwards an unknown option to MSBuild in the first
// mode, and to the test applications in the second.

#include "td/test_config/arguments.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace td::test_config {

namespace {

// Returns true if `runner` is Microsoft.Testing.Platform, false if it is VSTest, and std::nullopt otherwise.
std::optional<bool> is_platform_runner(std::string_view runner) {
  const bool platform = equals_ignoring_case(runner, "Microsoft.Testing.Platform");
  return platform || equals_ignoring_case(runner, "VSTest") ? std::optional(platform) : std::nullopt;
}

bool is_platform_mode(const fs::path& directory) {
  if (const auto platform =
          is_platform_runner(trim(platform::get_variable("DOTNET_TEST_RUNNER").value_or("")))) {
    return *platform;
  }
  for (fs::path ancestor = directory;; ancestor = ancestor.parent_path()) {
    if (const fs::path file = ancestor / "global.json"; fs::exists(file)) {
      const std::string runner = get_string(get_member(read_json(file), "test"), "runner");
      const std::optional<bool> platform = is_platform_runner(runner);
      if (!platform && !runner.empty()) {
        throw Error(fmt::format("{} specifies an unknown test runner: {}", file.string(), runner));
      }
      return platform.value_or(false);
    }
    if (ancestor == ancestor.parent_path()) {
      return false;
    }
  }
}

StringList expand_response_files(const StringList& arguments, const fs::path& directory) {
  StringList expanded;
  for (const std::string& argument : arguments) {
    append_strings(expanded, argument.starts_with('@') ? read_response_file(directory / argument.substr(1))
                                                       : StringList{argument});
  }
  return expanded;
}

bool is_test_property(const std::string& lower_name) {
  return lower_name.starts_with("vstest") || lower_name == "runsettingsfilepath" ||
         lower_name == "testingplatformcommandlinearguments";
}

// Splits the value of -p, such as A=1;B="2,3",C=4, at unquoted separators.
StringList split_properties(std::string_view text) {
  StringList parts(1);
  bool is_quoted = false;
  for (const char character : text) {
    if (character == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (character == ';' || character == ',')) {
      parts.emplace_back();
    } else {
      parts.back() += character;
    }
  }
  std::erase(parts, "");
  return parts;
}

class ArgumentParser {
public:
  ArgumentParser(StringList tokens, const fs::path& directory) : m_tokens(std::move(tokens)) {
    m_arguments.build.directory = directory;
    m_arguments.platform_mode = is_platform_mode(directory);
  }

  TestArguments read_arguments() {
    while (m_next_index < m_tokens.size() && m_tokens[m_next_index] != "--") {
      const std::size_t first = m_next_index;
      read_token();
      if (!read_entry() && !read_no_build()) {
        read_option();
        append_strings(m_arguments.options, get_tokens_since(first));
      }
    }
    if (m_next_index < m_tokens.size()) {
      m_arguments.trailing.assign(m_tokens.begin() + static_cast<std::ptrdiff_t>(m_next_index) + 1,
                                  m_tokens.end());
    }
    apply_defaults();
    return m_arguments;
  }

private:
  StringList get_tokens_since(std::size_t first) const {
    return {m_tokens.begin() + static_cast<std::ptrdiff_t>(first),
            m_tokens.begin() + static_cast<std::ptrdiff_t>(m_next_index)};
  }

  void read_token() {
    m_token = m_tokens[m_next_index++];
    const std::size_t end = m_token.find_first_of("=:");
    m_name = m_token.substr(0, end);
    m_inline_value = end == std::string::npos ? std::nullopt : std::optional(m_token.substr(end + 1));
  }

  bool is_option(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, m_name) != names.end();
  }

  // MSBuild options are case-insensitive and start with -, -- or /.
  bool is_msbuild_option(std::initializer_list<std::string_view> names) const {
    const std::size_t start = m_name.find_first_not_of("-/");
    return start != 0 && start != std::string::npos &&
           std::ranges::find(names, to_lower(m_name.substr(start))) != names.end();
  }

  // MSBuild takes the value of a switch only after a colon.
  bool is_msbuild_without_equals(std::initializer_list<std::string_view> names) const {
    return is_msbuild_option(names) && (!m_inline_value || m_token[m_name.size()] == ':');
  }

  std::string read_value() {
    if (!m_inline_value && (m_next_index == m_tokens.size() || m_tokens[m_next_index] == "--")) {
      throw UsageError(fmt::format("{} needs a value", m_name));
    }
    return m_inline_value ? *m_inline_value : m_tokens[m_next_index++];
  }

  std::string read_path_value() { return resolve_path(m_arguments.build.directory, read_value()).string(); }

  void set_unique_value(std::string& setting, const std::string& text) const {
    if (!setting.empty()) {
      throw UsageError(
          fmt::format("{} is specified more than once; dotnet test accepts it only once", m_name));
    }
    setting = text;
  }

  bool read_no_build() {
    m_arguments.no_build = m_arguments.no_build || is_option({"--no-build"});
    return is_option({"--no-build"});
  }

  bool read_entry() {
    std::string entry_path = m_token;
    if (m_arguments.platform_mode && is_option({"--project", "--solution"})) {
      entry_path = read_value();
    } else if (m_token.starts_with('-') || is_msbuild_switch() || m_expects_application_values) {
      return false;
    }
    const std::string extension = to_lower(fs::path(entry_path).extension().string());
    if (extension == ".dll" || extension == ".exe") {
      throw UsageError(fmt::format("td needs a solution or project, not the assembly {}", entry_path));
    }
    if (!m_arguments.build.entry.empty()) {
      throw UsageError(fmt::format("specify only one solution or project: {} is the second", entry_path));
    }
    m_arguments.build.entry = resolve_path(m_arguments.build.directory, entry_path);
    m_expects_application_values = false;
    return true;
  }

  // Distinguishes switches such as /p:A=1 and /m from absolute paths.
  bool is_msbuild_switch() const {
    return m_name.starts_with('/') && m_name.find_first_of("/.", 1) == std::string::npos &&
           !fs::exists(m_token);
  }

  void read_option() {
    if (is_option({"--list-tests", "--test-modules", "--root-directory", "--list-devices", "--affected-tests",
                   "--collect-test-map", "--help", "-h", "-?"}) ||
        (m_token == "-t" && !m_arguments.platform_mode)) {
      throw UsageError(
          fmt::format("td does not support the dotnet test option {}; run dotnet test directly", m_name));
    }
    if (read_build_option() || (m_arguments.platform_mode ? read_platform_option() : read_vstest_option())) {
      m_expects_application_values = false;
    } else if (m_arguments.platform_mode) {
      m_arguments.application_arguments.push_back(m_token);
      m_expects_application_values = true;
    } else {
      m_arguments.build.arguments.push_back(m_token);
    }
  }

  bool read_build_option() {
    msbuild::BuildOptions& build = m_arguments.build;
    if (is_option({"-c", "--configuration"})) {
      set_unique_value(build.configuration, read_value());
    } else if (is_option({"-f", "--framework"})) {
      set_unique_value(build.framework, read_value());
    } else if (is_option({"-r", "--runtime"})) {
      build.properties["RuntimeIdentifier"] = read_value();
      build.properties["_CommandLineDefinedRuntimeIdentifier"] = "true";
    } else if (is_option({"-a", "--arch"})) {
      set_unique_value(m_architecture, read_value());
    } else if (is_option({"--os"})) {
      set_unique_value(m_system, read_value());
    } else if (is_option({"--ucr", "--use-current-runtime"})) {
      build.properties["UseCurrentRuntimeIdentifier"] = "True";
    } else if (is_option({"--no-dependencies"})) {
      build.properties["BuildProjectReferences"] = "false";
    } else if (is_option({"--artifacts-path"})) {
      build.properties["ArtifactsPath"] = read_path_value();
    } else if (is_option({"-e", "--environment"})) {
      const std::string pair = read_value();
      const std::size_t equals = std::min(pair.find('='), pair.size());
      m_arguments.environment[pair.substr(0, equals)] = pair.substr(std::min(equals + 1, pair.size()));
    } else if (is_msbuild_option({"p", "property"})) {
      read_properties(read_value());
    } else if (is_msbuild_option({"v", "verbosity"})) {
      read_value();
    } else if (is_option({"--no-restore", "--interactive", "--disable-build-servers"}) ||
               is_msbuild_option({"bl", "binarylogger"}) ||
               is_msbuild_without_equals({"m", "maxcpucount", "mt", "multithreaded", "nr", "nodereuse"})) {
      build.arguments.push_back(m_token);
    } else {
      // These are passed to `dotnet test` but not to td's build, whose console output td parses for errors.
      return is_msbuild_without_equals({"tl", "terminallogger", "ll", "livelogger", "tlp",
                                        "terminalloggerparameters", "clp", "consoleloggerparameters",
                                        "noconsolelogger"});
    }
    return true;
  }

  void read_properties(const std::string& text) {
    std::string name;
    std::map<std::string, std::string> properties;
    for (const std::string& part : split_properties(text)) {
      if (const std::size_t equals = part.find('='); equals != std::string::npos) {
        name = trim(part.substr(0, equals));
        properties[name] = part.substr(equals + 1);
      } else if (!name.empty()) {
        properties[name] += ";" + part;
      } else {
        throw UsageError(fmt::format("{} needs NAME=VALUE", m_name));
      }
    }
    for (const auto& [key, escaped] : properties) {
      const std::string lower = to_lower(key);
      if (is_test_property(lower)) {
        m_arguments.test_properties[lower] = msbuild::unescape_from_msbuild(escaped);
      } else if (lower == "configuration" || lower == "targetframework") {
        (lower == "configuration" ? m_arguments.build.configuration : m_arguments.build.framework) = escaped;
      } else {
        m_arguments.build.properties[key] = msbuild::unescape_from_msbuild(escaped);
      }
    }
  }

  bool read_vstest_option() {
    if (is_option({"--filter"})) {
      set_unique_value(m_defaults["vstesttestcasefilter"], msbuild::unescape_from_msbuild(read_value()));
    } else if (is_option({"-s", "--settings"})) {
      set_unique_value(m_defaults["vstestsetting"], read_path_value());
    } else if (is_option({"--test-adapter-path"})) {
      m_defaults["vstesttestadapterpath"] += read_path_value() + ";";
    } else if (is_option({"-o", "--output"})) {
      m_arguments.build.properties["OutputPath"] = read_path_value();
      m_arguments.build.properties["_CommandLineDefinedOutputPath"] = "true";
    } else if (is_option({"-l", "--logger", "-d", "--diag", "--results-directory", "--collect",
                          "--blame-crash-dump-type", "--blame-hang-dump-type", "--blame-hang-timeout"})) {
      read_value();
    } else {
      return is_option(
                 {"--blame", "--blame-crash", "--blame-crash-collect-always", "--blame-hang", "--no-logo"}) ||
             is_msbuild_option({"nologo"});
    }
    return true;
  }

  bool read_platform_option() {
    if (is_option({"--config-file"})) {
      append_strings(m_arguments.application_arguments, {m_name, read_path_value()});
    } else if (is_option({"--timeout"})) {
      append_strings(m_arguments.application_arguments, {m_name, read_value()});
    } else if (is_option({"--results-directory", "--results-directory-layout",
                          "--diagnostic-output-directory", "--max-parallel-test-modules",
                          "--minimum-expected-tests", "--maximum-failed-tests", "--output", "--device"})) {
      read_value();
    } else if (is_msbuild_option({"t", "target"})) {
      // dotnet test runs these targets after the build, and dotnet build runs them instead of it.
      m_arguments.build.arguments.push_back("-target:Build;" + read_value());
    } else if (is_option({"--no-launch-profile"})) {
      m_arguments.uses_launch_profile = false;
    } else if (is_option({"--no-launch-profile-arguments"})) {
      m_arguments.uses_launch_profile_arguments = false;
    } else {
      return is_option({"--no-ansi", "--no-progress", "--no-artifact-post-processing", "--no-banner",
                        "--no-logo"}) ||
             is_msbuild_option({"nologo"});
    }
    return true;
  }

  void apply_defaults() {
    if (m_arguments.no_build && std::ranges::count(m_arguments.build.arguments, "--no-restore") == 0) {
      m_arguments.build.arguments.emplace_back("--no-restore");
    }
    // -p: overrides the option that sets the same property, in either order.
    m_arguments.test_properties.merge(m_defaults);
    if (!m_architecture.empty() || !m_system.empty()) {
      m_arguments.build.properties["RuntimeIdentifier"] = make_runtime_identifier(m_system, m_architecture);
    }
  }

  static std::string make_runtime_identifier(const std::string& system, const std::string& architecture) {
#if defined(__aarch64__)
    constexpr const char* k_host_architecture = "arm64";
#else
    constexpr const char* k_host_architecture = "x64";
#endif
    return fmt::format("{}-{}", system.empty() ? "linux" : system,
                       architecture.empty() ? k_host_architecture
                                            : replace_all(architecture, "amd64", "x64"));
  }

  StringList m_tokens;
  std::size_t m_next_index = 0;
  std::string m_token;
  std::string m_name;
  std::optional<std::string> m_inline_value; // The value in --name=value.
  bool m_expects_application_values = false; // The previous option belongs to the test application.
  std::string m_architecture;
  std::string m_system;
  std::map<std::string, std::string> m_defaults;
  TestArguments m_arguments;
};

} // namespace

TestArguments parse_arguments(const std::vector<std::string>& command_line, const fs::path& directory) {
  const fs::path absolute = fs::absolute(directory);
  TestArguments arguments =
      ArgumentParser(expand_response_files(command_line, absolute), absolute).read_arguments();
  arguments.build.uses_testing_platform = arguments.platform_mode;
  // In VSTest mode, dotnet also sets the variables of -e for MSBuild. In platform mode only the tests get
  // them.
  if (!arguments.platform_mode) {
    arguments.build.environment = arguments.environment;
  }
  return arguments;
}

} // namespace td::test_config
