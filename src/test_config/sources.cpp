#include "td/test_config/sources.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/platform_options.hpp"
#include "td/test_config/run_settings.hpp"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <sstream>

namespace td::test_config {

namespace {

bool is_property_true(const msbuild::Target& target, const std::string& property) {
  return equals_ignoring_case(target.get_property(property), "true");
}

TestRunner detect_runner(const msbuild::Target& target, const TestArguments& arguments) {
  if (arguments.platform_mode) {
    return TestRunner::platform;
  }
  // Some framework versions leave the first property unset. The bridge's targets set the second.
  const bool has_bridge = is_property_true(target, "IsTestingPlatformApplication") ||
                          !target.get_property("_TestArchitecture").empty();
  return has_bridge && is_property_true(target, "TestingPlatformDotnetTestSupport") ? TestRunner::bridge
                                                                                    : TestRunner::vstest;
}

bool is_test_hook(pugi::xml_node target) {
  const std::string names = to_lower(std::string(target.attribute("BeforeTargets").value()) + ";" +
                                     target.attribute("AfterTargets").value());
  return std::ranges::any_of(std::array{"vstest", "computerunarguments", "invoketestingplatform"},
                             [&](const char* name) { return names.find(name) != std::string::npos; });
}

void read_settings(Configuration& configuration, const fs::path& file, const std::string& filter,
                   std::string_view filter_origin) {
  configuration.settings_file = file;
  configuration.settings = file.empty() ? RunSettings() : RunSettings(file, configuration.conventions);
  const std::string file_filter = configuration.settings.get_value(k_filter_setting);
  parse_filter(file_filter, file.string());
  parse_filter(filter, filter_origin);
  configuration.filter = combine_filters(file_filter, std::string(trim(filter)));
}

// Applies the variables of the first launch profile that runs `project`, and returns the profile's arguments.
StringList apply_launch_profile(Configuration& configuration, const fs::path& project) {
  const std::optional<fs::path> file = find_launch_settings_file(project);
  const Json settings = file ? read_json(*file) : Json();
  for (const auto& [name, profile] : get_member(settings, "profiles").items()) {
    if (get_string(profile, "commandName") == "Project") {
      configuration.launch_profile = name;
      const Json& variables = get_member(profile, "environmentVariables");
      for (const auto& variable : variables.items()) {
        configuration.environment[variable.key()] =
            expand_variables(get_string(variables, variable.key().c_str()));
      }
      return split_command_line(expand_variables(get_string(profile, "commandLineArgs")));
    }
  }
  return {};
}

void read_vstest_sources(Configuration& configuration, const msbuild::Target& target,
                         const PropertyLookup& get_property) {
  const fs::path directory = target.project.parent_path();
  const std::string explicit_file = get_property("VSTestSetting");
  const std::string file = explicit_file.empty() ? get_property("RunSettingsFilePath") : explicit_file;
  read_settings(configuration, file.empty() ? fs::path() : resolve_path(directory, file),
                get_property("VSTestTestCaseFilter"), "--filter or VSTestTestCaseFilter");

  RunSettings& settings = configuration.settings;
  StringList adapters = split(settings.get_value("RunConfiguration.TestAdaptersPaths") + ";" +
                                  get_property("VSTestTestAdapterPath"),
                              ';');
  for (std::string& adapter : adapters) {
    adapter = resolve_path(directory, expand_variables(adapter)).string();
  }
  if (!adapters.empty()) {
    settings.set_value("RunConfiguration.TestAdaptersPaths", join(adapters, ";"));
  }
  StringList pairs = split(replace_all(get_property("VSTestCLIRunSettings"), "\n", ";"), ';');
  for (std::string& pair : pairs) {
    pair = msbuild::unescape_from_msbuild(pair);
  }
  settings.apply_overrides(pairs);
  // The console takes the filter from the file before it applies the pairs.
  settings.remove_element(k_filter_setting);

  const std::string console = get_property("VSTestConsolePath");
  configuration.console = console.empty()
                              ? fs::path(target.get_property("MSBuildToolsPath")) / "vstest.console.dll"
                              : resolve_path(directory, console);
}

// Reads the settings file and the filter that the options and the environment of `configuration` specify.
void read_platform_settings(Configuration& configuration) {
  const PlatformOptions& options = configuration.options;
  for (const char* name : {"filter", "treenode-filter", "settings", "config-file"}) {
    if (options.get_values(name).size() > 1) {
      throw Error(fmt::format("--{} has several values among the arguments of {}; it accepts only one", name,
                              configuration.assembly.filename().string()));
    }
  }
  std::string file = options.get_value("settings");
  if (file.empty() && configuration.conventions.reads_settings_file_variable) {
    file = get_effective_variable(configuration.environment, "TESTINGPLATFORM_VSTESTBRIDGE_RUNSETTINGS_FILE");
  }
  read_settings(configuration, file.empty() ? fs::path() : configuration.directory / file,
                options.get_value("filter"), "--filter");
}

void read_platform_sources(Configuration& configuration, const msbuild::Target& target,
                           const PropertyLookup& get_property, const TestArguments& arguments) {
  const bool is_bridge = configuration.runner == TestRunner::bridge;
  const fs::path project_directory = target.project.parent_path();
  StringList command_line = split_command_line(target.get_property("RunArguments"));
  configuration.program = replace_all(target.get_property("RunCommand"), "\\", "/");
  if (is_bridge || configuration.program.empty()) {
    const bool has_app_host = equals_ignoring_case(target.get_property("UseAppHost"), "true");
    configuration.program = has_app_host ? fs::path(target.assembly).replace_extension().string() : "dotnet";
    command_line = has_app_host ? StringList{} : StringList{"exec", target.assembly.string()};
  }
  append_strings(command_line, split_command_line(get_property("TestingPlatformCommandLineArguments")));
  if (is_bridge) {
    configuration.directory = project_directory;
    append_strings(command_line,
                   split_command_line(join(split(get_property("VSTestCLIRunSettings"), ';'), " ")));
  } else {
    const std::string directory = target.get_property("RunWorkingDirectory");
    configuration.directory = resolve_path(arguments.build.directory, directory);
    append_strings(command_line, arguments.application_arguments);
    append_strings(command_line, arguments.trailing);
    const StringList profile =
        arguments.uses_launch_profile ? apply_launch_profile(configuration, target.project) : StringList{};
    append_strings(command_line, arguments.uses_launch_profile_arguments ? profile : StringList{});
    for (const auto& [name, value] : arguments.environment) {
      configuration.environment[name] = value;
    }
  }
  configuration.options = PlatformOptions(command_line, configuration.directory);
  read_platform_settings(configuration);
}

} // namespace

PropertyLookup get_test_properties(const msbuild::Target& target, const TestArguments& arguments) {
  return [&](const std::string& name) {
    if (name == "VSTestCLIRunSettings" && !arguments.trailing.empty()) {
      return join(arguments.trailing, ";");
    }
    const auto found = arguments.test_properties.find(to_lower(name));
    return found == arguments.test_properties.end() ? target.get_property(name) : found->second;
  };
}

Configuration read_configuration(const msbuild::Target& target, const TestArguments& arguments,
                                 FrameworkConventions conventions) {
  Configuration configuration{.runner = detect_runner(target, arguments),
                              .conventions = std::move(conventions),
                              .assembly = target.assembly,
                              .environment = arguments.environment};
  apply_properties(configuration, target, get_test_properties(target, arguments), arguments);
  return configuration;
}

void apply_properties(Configuration& configuration, const msbuild::Target& target,
                      const PropertyLookup& get_property, const TestArguments& arguments) {
  if (configuration.runner == TestRunner::vstest) {
    read_vstest_sources(configuration, target, get_property);
  } else {
    read_platform_sources(configuration, target, get_property, arguments);
  }
}

void apply_application_command(Configuration& configuration, const platform::Command& command) {
  configuration.program = command.program;
  configuration.directory = command.directory;
  configuration.options = PlatformOptions(command.arguments, command.directory);
  read_platform_settings(configuration);
}

CommandScope get_command_scope(const msbuild::Workspace& workspace) {
  CommandScope scope{workspace.entry, workspace.solution};
  for (const msbuild::Project& project : workspace.projects) {
    const auto module_count = std::ranges::count_if(project.targets, &msbuild::Target::is_test);
    scope.test_project_count += module_count > 0 ? 1 : 0;
    scope.test_module_count += static_cast<std::size_t>(module_count);
  }
  return scope;
}

StringList find_test_hooks(const msbuild::Workspace& workspace, const msbuild::Project& project) {
  StringList hooks;
  for (const std::string& file : project.build_files) {
    pugi::xml_document document;
    document.load_file((workspace.root / file).c_str());
    const auto targets = document.child("Project").children("Target");
    // A hook may call any other target of its file.
    if (std::ranges::any_of(targets, is_test_hook)) {
      for (const pugi::xml_node target : targets) {
        std::ostringstream text;
        target.print(text, "", pugi::format_raw);
        hooks.push_back(text.str());
      }
    }
  }
  return hooks;
}

std::optional<fs::path> find_launch_settings_file(const fs::path& project) {
  const char* directory = project.extension() == ".vbproj" ? "My Project" : "Properties";
  for (const fs::path& file : {project.parent_path() / directory / "launchSettings.json",
                               fs::path(project).replace_extension(".run.json")}) {
    if (fs::exists(file)) {
      return file;
    }
  }
  return std::nullopt;
}

} // namespace td::test_config
