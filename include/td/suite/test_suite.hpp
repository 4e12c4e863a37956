#pragma once

#include "td/base/logger.hpp"
#include "td/execution/module.hpp"
#include "td/git/repository.hpp"
#include "td/model/selection_reason.hpp"

namespace td::suite {

// One test project for one target framework.
struct TestModule {
  execution::Module tests;
  TestConfiguration configuration;
  Traces traces; // Under all configurations.

  // Returns why td can neither record nor filter the module, or std::nullopt if it can.
  std::optional<SelectionReason> get_fallback_reason() const;
};

enum class Evaluation : std::uint8_t {
  fresh,  // For a recording: sets TestSuite::initial_manifest, and always runs MSBuild.
  cached, // Reuses the evaluation in the map if its inputs are unchanged.
};

// The projects that the user's `dotnet test` command covers, in their repository.
struct TestSuite {
  // Opens the repository that contains `directory`, and parses `dotnet_arguments`. `map_path` is empty for
  // the default. Throws Error.
  TestSuite(const fs::path& directory, const std::vector<std::string>& dotnet_arguments,
            const fs::path& map_path);

  // Evaluates the projects, and links each module to its traces in `map`, which must outlive the suite.
  // Returns false if td's model of the projects may differ from dotnet's. `workspace.fallback_reason` then
  // says why, and there are no modules.
  bool load_projects(const MapContents& map, Evaluation evaluation, Logger& logger);
  // Sets `initial_manifest`, or resets it if git cannot list the files.
  void set_initial_manifest();
  // Configures the modules again after a build, which may have copied or generated their settings.
  void reconfigure_modules();

  // Returns `path` relative to the repository's root, or unchanged if it is outside the repository.
  std::string to_relative_path(const fs::path& path) const;
  // Returns true if `relative_path` is one of td's own files, which never count as changes.
  bool is_map_file(const std::string& relative_path) const;
  // Returns the manifest of the working tree without td's own files. Throws Error if git cannot list them.
  git::Manifest read_manifest(git::ModifiedIds modified_ids = git::ModifiedIds::omitted) const;
  // Returns the key of this suite's evaluation in MapContents::metadata.
  std::string get_evaluation_key() const;
  // Returns the index of the project of `module` in `workspace.projects`.
  std::size_t find_project_index(const TestModule& module) const;

  git::Repository repository;
  test_config::TestArguments arguments;
  fs::path map_file;
  msbuild::Workspace workspace;
  bool is_evaluation_restored = false; // `workspace` comes from the map, so it does not list newer files.
  std::vector<TestModule> modules;
  // The working tree before MSBuild read it. A build may have used either version of a file that differs
  // later.
  std::optional<git::Manifest> initial_manifest;
};

// Returns `map_path`, or the default in the repository at `root` if it is empty.
fs::path resolve_map_file(const fs::path& map_path, const fs::path& root);

} // namespace td::suite
