#pragma once

#include "td/selection/rules.hpp"

#include <functional>
#include <span>

namespace td::selection {

// The properties of a project that pruning needs. Paths are relative to the repository's root.
struct ProjectView {
  std::vector<std::size_t> references; // Indices into the list of projects.
  std::vector<std::string> output_directories;
  std::set<std::string> assembly_names; // The file names of the assemblies that it builds.
  // Returns true if a path is a source file, an embedded resource or a build file of the project.
  std::function<bool(const std::string&)> is_input;
  // Returns true if the build may use a path in another way: it is copied, or it matches a wildcard.
  std::function<bool(const std::string&)> may_use_path;
  // Returns true if the build may change while no path does: it has a custom target, an unpinned package
  // version or an input that git does not track. May be empty, which means false.
  std::function<bool()> has_hidden_inputs;
  std::string directory;              // The directory of the project file. The build may write there.
  std::set<std::string> build_files;  // The project file and its imports.
  std::set<std::string> copied_names; // The names of the files that it copies to output directories.
  bool has_writing_targets = false;   // A custom target may write any file.
  bool is_built_by_command = false;   // The user's command builds it even if no test project references it.
};

// Finds the test projects that changed paths can affect, so that the others need not be built. This is the
// only step that skips tests without comparing checksums, so a path that it cannot account for affects all
// projects.
class Pruner {
public:
  // The recorded dependencies of a test project.
  using Dependencies = std::span<const Dependency* const>;

  // `is_tracked` returns true if git tracks a path. If it is empty, every path counts as tracked.
  Pruner(std::vector<ProjectView> projects, Rules rules,
         std::function<bool(const std::string&)> is_tracked = {});

  // Returns true if `changed_paths` can affect the test project at index `project`.
  bool is_affected(const std::vector<std::string>& changed_paths, std::size_t project,
                   Dependencies dependencies);
  // Returns `projects` and the projects whose output is among `dependencies` without being referenced.
  std::set<std::size_t> add_plugin_projects(std::set<std::size_t> projects, Dependencies dependencies) const;
  // Returns true if `path` may change what a test finds outside its process, as a pipeline or compose file
  // does.
  bool may_configure_external_process(const std::string& path);

  // Returns a pattern for "noBuild" in td.json that matches `path`: its outermost directory without a
  // project, or else the path itself. Returns std::nullopt if `path` is accounted for, or if a build is known
  // to use it.
  std::optional<std::string> suggest_no_build_pattern(const std::string& path);
  // Returns a copy that has `patterns` in addition to those of "noBuild".
  Pruner add_no_build_patterns(const std::set<std::string>& patterns) const;

private:
  struct PathUsage {
    std::vector<std::size_t> consumers; // The sorted indices of the projects that have the path as an input.
    bool is_irrelevant = false;         // No build depends on the path.
  };

  const PathUsage& classify_path(const std::string& path);
  // Returns true if `path` is neither an input of a project nor irrelevant.
  bool is_unaccounted(const std::string& path);
  // Returns the projects whose output contains one of `paths`, which are in the form of Dependency::path.
  std::set<std::size_t> find_output_owners(const std::set<std::string_view>& paths) const;
  // Returns the projects whose build may write one of `dependencies` outside its output directories.
  std::set<std::size_t> find_producers(Dependencies dependencies) const;
  void add_producers(const Dependency& dependency, std::set<std::size_t>& producers) const;
  // Returns `projects` and their transitive references.
  std::set<std::size_t> add_references(std::set<std::size_t> projects) const;

  std::vector<ProjectView> m_projects;
  Rules m_rules;
  std::function<bool(const std::string&)> m_is_tracked;
  std::map<std::string, PathUsage> m_paths;
  // Project indices by output directory and by assembly name.
  std::map<std::string, std::vector<std::size_t>, std::less<>> m_output_owners;
};

} // namespace td::selection
