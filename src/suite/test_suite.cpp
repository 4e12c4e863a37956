#include "td/suite/test_suite.hpp"

#include "td/selection/recordings.hpp"
#include "test_configuration.hpp"

#include <algorithm>

namespace td::suite {

std::optional<SelectionReason> TestModule::get_fallback_reason() const {
  if (!tests.unsupported.empty()) {
    return reason::Unsupported{tests.unsupported};
  }
  if (!tests.unjoinable.empty()) {
    return reason::FilterConflict();
  }
  return std::nullopt;
}

fs::path resolve_map_file(const fs::path& map_path, const fs::path& root) {
  return map_path.empty() ? root / ".td" / "map.db" : map_path;
}

TestSuite::TestSuite(const fs::path& directory, const std::vector<std::string>& dotnet_arguments,
                     const fs::path& map_path)
    : repository(directory), arguments(test_config::parse_arguments(dotnet_arguments, directory)),
      map_file(resolve_map_file(map_path, repository.get_root())) {}

void TestSuite::set_initial_manifest() {
  try {
    initial_manifest = read_manifest();
  } catch (const Error&) {
    initial_manifest.reset(); // The recording reads the manifest again, and reports the error.
  }
}

bool TestSuite::load_projects(const MapContents& map, Evaluation evaluation, Logger& logger) {
  if (evaluation == Evaluation::fresh) {
    set_initial_manifest();
  }
  const auto saved = map.metadata.find(get_evaluation_key());
  std::optional<msbuild::Workspace> restored;
  if (evaluation == Evaluation::cached && saved != map.metadata.end()) {
    restored = msbuild::restore_evaluation(saved->second, repository.get_root(), arguments.build);
  }
  if (!restored) {
    logger.print_detail("Evaluating the projects with MSBuild.");
  }
  is_evaluation_restored = restored.has_value();
  workspace =
      restored ? std::move(*restored) : msbuild::evaluate_workspace(repository.get_root(), arguments.build);
  modules.clear();
  if (!workspace.fallback_reason.empty()) {
    return false;
  }
  if (!is_evaluation_restored) {
    msbuild::flag_changed_settings(workspace, saved == map.metadata.end() ? "" : saved->second);
  }
  selection::TraceIndex index = selection::index_traces(map);
  for (execution::Module& tests : execution::configure_modules(workspace, arguments)) {
    TestConfiguration configuration = get_test_configuration(tests);
    Traces traces = index[{tests.name, tests.target.framework}];
    modules.push_back({std::move(tests), std::move(configuration), std::move(traces)});
  }
  return true;
}

void TestSuite::reconfigure_modules() {
  std::vector<execution::Module> configured = execution::configure_modules(workspace, arguments);
  if (configured.size() != modules.size()) {
    throw Error("the test projects changed during the build");
  }
  for (std::size_t index = 0; index < configured.size(); ++index) {
    modules[index].tests = std::move(configured[index]);
    modules[index].configuration = get_test_configuration(modules[index].tests);
  }
}

std::string TestSuite::to_relative_path(const fs::path& path) const {
  return get_relative_path(repository.get_root(), path).value_or(path.string());
}

bool TestSuite::is_map_file(const std::string& relative_path) const {
  if (relative_path.starts_with(".td/")) {
    return true;
  }
  // Most paths differ in their file name, which is cheaper to compare.
  if (relative_path.find(map_file.filename().string()) == std::string::npos) {
    return false;
  }
  const std::string map = to_relative_path(map_file);
  return relative_path == map || relative_path == map + "-journal" || relative_path == map + ".damaged";
}

git::Manifest TestSuite::read_manifest(git::ModifiedIds modified_ids) const {
  git::Manifest manifest = repository.read_manifest(modified_ids);
  std::erase_if(manifest, [&](const git::ManifestEntry& file) { return is_map_file(file.path); });
  return manifest;
}

std::string TestSuite::get_evaluation_key() const {
  const msbuild::BuildOptions& build = arguments.build;
  return "evaluation " +
         to_hex(
             Hasher().add(to_relative_path(build.directory / build.entry)).add(build.configuration).finish());
}

std::size_t TestSuite::find_project_index(const TestModule& module) const {
  const std::vector<msbuild::Project>& projects = workspace.projects;
  return static_cast<std::size_t>(
      std::ranges::find(projects, module.tests.target.project, &msbuild::Project::path) - projects.begin());
}

} // namespace td::suite
