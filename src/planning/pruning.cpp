#include "pruning.hpp"

#include <algorithm>

namespace td::planning {

namespace {

// Returns true if a build may create or change the file or directory of `dependency`.
bool depends_on_build(const Dependency& dependency, const std::set<std::string>& project_directories) {
  const auto is_output_name = [](const fs::path& part) {
    return part == "bin" || part == "obj" || part == "artifacts";
  };
  return is_assembly_kind(dependency.kind) || dependency.path.starts_with(k_in_output) ||
         (dependency.path.starts_with(k_in_repository) &&
          (std::ranges::any_of(fs::path(dependency.path), is_output_name) ||
           (dependency.kind == DependencyKind::directory && project_directories.contains(dependency.path))));
}

// Validates the dependencies that a diff does not show and that need no build: variables, ignored files, and
// files outside the repository.
bool are_external_inputs_valid(const suite::TestSuite& suite, const suite::TestModule& module,
                               selection::Pruner::Dependencies dependencies,
                               fingerprint::AssemblyCache& cache) {
  std::set<std::string> project_directories{"repo/."};
  for (const msbuild::Project& project : suite.workspace.projects) {
    project_directories.insert(std::string(k_in_repository) +
                               suite.to_relative_path(project.path.parent_path()));
  }
  fingerprint::BuildOutput unbuilt_output(cache, module.tests.target.assembly);
  return std::ranges::all_of(dependencies, [&](const Dependency* dependency) {
    if (dependency->kind == DependencyKind::version_settings) {
      return dependency->key == cache.get_checkout().version_settings;
    }
    return depends_on_build(*dependency, project_directories) || unbuilt_output.is_valid(*dependency);
  });
}

} // namespace

bool is_unaffected(const suite::TestSuite& suite, const suite::TestModule& module, const MapContents& map,
                   const selection::Recording& recording, const std::vector<std::string>& changed_paths,
                   selection::Pruner& pruner, fingerprint::AssemblyCache& cache) {
  const std::vector<const Dependency*> dependencies = selection::collect_dependencies(map, recording.traces);
  return !pruner.is_affected(changed_paths, suite.find_project_index(module), dependencies) &&
         are_external_inputs_valid(suite, module, dependencies, cache);
}

} // namespace td::planning
