#include "injection.hpp"

#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <array>
#include <set>
#include <sstream>

namespace td::execution {

namespace {

// Names the last file that every project imports.
constexpr const char* k_import_property = "CustomAfterDirectoryBuildTargets";

constexpr std::array k_reported_properties{"RunSettingsFilePath",  "TestingPlatformCommandLineArguments",
                                           "VSTestCLIRunSettings", "VSTestConsolePath",
                                           "VSTestSetting",        "VSTestTestAdapterPath",
                                           "VSTestTestCaseFilter"};

pugi::xml_node append_element(pugi::xml_node parent, const char* name,
                              std::initializer_list<std::pair<const char*, std::string>> attributes = {}) {
  pugi::xml_node node = parent.append_child(name);
  for (const auto& [attribute, value] : attributes) {
    if (!value.empty()) {
      node.append_attribute(attribute) = value.c_str();
    }
  }
  return node;
}

void append_assignments(pugi::xml_node parent, const std::string& condition,
                        const std::vector<Injection::Assignment>& assignments) {
  const pugi::xml_node group = append_element(parent, "PropertyGroup", {{"Condition", condition}});
  for (const auto& assignment : assignments) {
    append_element(group, assignment.property.c_str(), {{"Condition", assignment.condition}}).text() =
        assignment.expression.c_str();
  }
}

void append_module(pugi::xml_node project, const Injection& injection, std::size_t module_index) {
  const msbuild::Target& target = injection.module->target;
  const std::string is_project = fmt::format("'$(MSBuildProjectFullPath)' == '{}'",
                                             msbuild::escape_for_msbuild(target.project.string()));
  const std::string is_module = fmt::format("{} and '$(TargetFramework)' == '{}'", is_project,
                                            msbuild::escape_for_msbuild(target.framework));
  // td has overridden k_import_property, so the files that the project lists in it are imported here.
  for (const std::string& displaced : split(target.get_property(k_import_property), ';')) {
    append_element(project, "Import",
                   {{"Project", msbuild::escape_for_msbuild(displaced)}, {"Condition", is_module}});
  }
  append_assignments(project, is_module, {{"_TdRuns", injection.runs_tests ? "true" : "hooks"}});

  // With several target frameworks, the bridge invokes its target without the VSTest target.
  const TestRunner runner = injection.module->configuration->runner;
  const auto trigger =
      runner == TestRunner::platform
          ? std::pair("AfterTargets", "ComputeRunArguments")
          : std::pair("BeforeTargets", runner == TestRunner::bridge ? "InvokeTestingPlatform" : "VSTest");
  const pugi::xml_node hook =
      append_element(project, "Target",
                     {{"Name", fmt::format("_TdModule{}", module_index)}, trigger, {"Condition", is_module}});
  if (!injection.pause_command.empty()) {
    for (const char* property : k_reported_properties) {
      append_element(hook, "WriteLinesToFile",
                     {{"File", msbuild::escape_for_msbuild((injection.report_directory / property).string())},
                      {"Lines", fmt::format("$({})", property)}});
    }
    append_element(
        hook, "Exec",
        {{"Command", msbuild::escape_for_msbuild(test_config::quote_command(injection.pause_command))}});
  }
  append_assignments(hook, "", injection.assignments);
}

// Returns the solution or project to pass to dotnet. A solution filter, written to `directory`, preserves the
// solution's configurations and saves MSBuild from evaluating the projects that do not run.
fs::path prepare_entry_file(const std::vector<Injection>& injections, const fs::path& directory) {
  const test_config::CommandScope& scope = injections.front().module->configuration->scope;
  std::set<fs::path> projects;
  for (const Injection& injection : injections) {
    projects.insert(injection.module->target.project);
  }
  // MSBuild would not find the Directory.Build.rsp of `scope.path` from a solution filter in `directory`.
  if (scope.solution.empty() || projects.size() == scope.test_project_count ||
      msbuild::find_response_file(scope.path)) {
    return scope.path;
  }
  return msbuild::write_solution_filter(scope.solution, {projects.begin(), projects.end()}, directory);
}

// Returns the content of the targets file. It disables the tests of modules that are not in `injections`.
std::string format_targets_file(const std::vector<Injection>& injections) {
  pugi::xml_document document;
  const pugi::xml_node project = append_element(
      document, "Project", {{"TreatAsLocalProperty", "IsTestProject;IsTestingPlatformApplication"}});
  for (std::size_t index = 0; index < injections.size(); ++index) {
    append_module(project, injections[index], index);
  }
  append_element(project, "Import",
                 {{"Project", msbuild::escape_for_msbuild(get_support_file("skip.targets").string())},
                  {"Condition", "'$(_TdRuns)' != 'true'"}});
  append_assignments(project, "'$(_TdRuns)' == ''",
                     {{"IsTestProject", "false"}, {"IsTestingPlatformApplication", "false"}});
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

} // namespace

test_config::PropertyLookup read_reported_properties(const fs::path& report_directory) {
  return [report_directory](const std::string& name) {
    // MSBuild wrote each item of a list on a separate line.
    const fs::path file = report_directory / name;
    return fs::exists(file) ? join(split(read_file(file), '\n'), ";") : "";
  };
}

platform::Command make_dotnet_test_command(const std::vector<Injection>& injections,
                                           const test_config::TestArguments& arguments,
                                           const fs::path& directory) {
  const fs::path targets = directory / "td.targets";
  write_file(targets, format_targets_file(injections));
  const fs::path entry = prepare_entry_file(injections, directory);
  StringList command_line{"test"};
  if (arguments.platform_mode) {
    command_line.emplace_back(
        injections.front().module->configuration->scope.solution.empty() ? "--project" : "--solution");
  }
  append_strings(command_line, {entry.string(), "--no-build"});
  append_strings(command_line, arguments.options);
  command_line.push_back(fmt::format("-p:{}={}", k_import_property, targets.string()));
  if (!arguments.trailing.empty()) {
    command_line.emplace_back("--");
    append_strings(command_line, arguments.trailing);
  }
  return {.program = "dotnet",
          .arguments = command_line,
          .directory = arguments.build.directory,
          .may_leave_servers = true};
}

} // namespace td::execution
