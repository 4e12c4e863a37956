#include "dotnet_build.hpp"
#include "entry.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"

#include <algorithm>
#include <cstdlib>

namespace td::msbuild {

namespace {

constexpr const char* k_failure_message = "the build failed";

bool is_test_project(const Project& project) {
  return std::ranges::any_of(project.targets, &Target::is_test);
}

// Returns the entry path to pass to MSBuild. When a project is built through a different path than before,
// IncrementalClean deletes the outputs that the previous build listed under the other one. So this returns
// the path of the previous build, or else the one that `dotnet test` uses.
fs::path choose_entry_path(const Workspace& workspace, const BuildOptions& options) {
  fs::path logical = get_logical_entry(workspace.entry, options, true);
  if (logical == workspace.entry) {
    return logical;
  }
  bool follows_pwd = false;
  for (const Project& project : workspace.projects) {
    // Each compilation writes the project's directory, as MSBuild received it, into this file.
    const std::string name = project.path.stem().string() + ".GeneratedMSBuildEditorConfig.editorconfig";
    for (const std::string& directory : project.product_directories) {
      const fs::path file = workspace.root / directory / name;
      const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
      for (const fs::path& entry : {logical, workspace.entry}) {
        if (text.find("ProjectDir = " + (entry.parent_path() / "").string()) != std::string::npos) {
          return entry;
        }
      }
    }
    // Since SDK 11, MSBuild resolves a relative path against $PWD. In Microsoft.Testing.Platform mode,
    // `dotnet test` passes it absolute paths.
    follows_pwd = follows_pwd || std::ranges::any_of(project.targets, [](const Target& target) {
                    return std::strtol(target.get_property("NETCoreSdkVersion").c_str(), nullptr, 10) >= 11;
                  });
  }
  return get_logical_entry(workspace.entry, options, follows_pwd && !options.uses_testing_platform);
}

// Builds `projects` through a solution filter, which preserves the solution's configurations and properties,
// such as SolutionDir.
std::string build_in_solution(const Workspace& workspace, const BuildOptions& options, const fs::path& entry,
                              std::vector<fs::path> projects) {
  if (projects.empty()) {
    return {};
  }
  for (fs::path& project : projects) {
    project = project.lexically_relative(workspace.solution.parent_path());
  }
  fs::path solution =
      (entry.parent_path() / workspace.solution.lexically_relative(workspace.entry.parent_path()))
          .lexically_normal();
  if (std::error_code error; !fs::equivalent(solution, workspace.solution, error)) {
    solution = workspace.solution;
  }
  const TemporaryDirectory directory;
  forward_response_file(workspace.entry, directory.get_path());
  return run_dotnet_build(write_solution_filter(solution, projects, directory.get_path()), options,
                          k_failure_message);
}

// Returns `projects` and, for each one that is not in the solution, a chain of projects that reference it.
// Such a project can be built only through a reference.
std::set<fs::path> add_referencing_projects(const Workspace& workspace,
                                            const std::vector<fs::path>& projects) {
  std::set<fs::path> required(projects.begin(), projects.end());
  for (std::size_t previous_size = 0; previous_size != required.size();) {
    previous_size = required.size();
    for (const Project& indirect : workspace.projects) {
      if (indirect.in_entry || !required.contains(indirect.path)) {
        continue;
      }
      const auto has_reference = [&](const Project& project) {
        return std::ranges::find(project.references, indirect.path) != project.references.end();
      };
      if (std::ranges::none_of(workspace.projects, [&](const Project& project) {
            return required.contains(project.path) && has_reference(project);
          })) {
        const auto referrer = std::ranges::find_if(workspace.projects, has_reference);
        required.insert(referrer == workspace.projects.end() ? indirect.path : referrer->path);
      }
    }
  }
  return required;
}

} // namespace

std::string build_projects(const Workspace& workspace, const BuildOptions& options,
                           const std::vector<fs::path>& projects) {
  if (projects.empty()) {
    return {};
  }
  const fs::path entry = choose_entry_path(workspace, options);
  // An entry that is a project references all the other projects.
  if (workspace.solution.empty()) {
    return run_dotnet_build(entry, options, k_failure_message);
  }

  const bool builds_all_tests = std::ranges::all_of(workspace.projects, [&](const Project& project) {
    return !is_test_project(project) || std::ranges::find(projects, project.path) != projects.end();
  });
  const std::set<fs::path> required = add_referencing_projects(workspace, projects);

  // -f applies to every project of a build, so plug-ins that target other frameworks need a separate build.
  std::vector<fs::path> matching_projects;
  std::vector<fs::path> other_projects;
  for (const Project& project : workspace.projects) {
    if (project.in_entry &&
        (required.contains(project.path) || (builds_all_tests && project.built_by_command))) {
      const bool has_framework =
          options.framework.empty() || std::ranges::any_of(project.targets, [&](const Target& target) {
            return equals_ignoring_case(target.framework, options.framework);
          });
      (has_framework ? matching_projects : other_projects).push_back(project.path);
    }
  }
  BuildOptions options_without_framework = options;
  options_without_framework.framework.clear();
  const std::string output = build_in_solution(workspace, options_without_framework, entry, other_projects);
  return output + build_in_solution(workspace, options, entry, matching_projects);
}

} // namespace td::msbuild
