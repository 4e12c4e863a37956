#pragma once

#include "td/selection/pruner.hpp"
#include "td/selection/work_items.hpp"
#include "td/suite/current_build.hpp"

namespace td::planning {

// Attributes stale dependencies to the branch or to its base, by the files that they come from. The result
// affects only the order of classes and a note, and never the selection.
class ChangeAttributor {
public:
  // All reference parameters except the two lists of paths must outlive this object.
  ChangeAttributor(const suite::TestSuite& suite, const MapContents& map, suite::CurrentBuild& build,
                   selection::Pruner& pruner, const std::vector<std::string>& branch_changes,
                   const std::set<std::string>& changes_since_recording);

  // Returns true if the branch has changes, and other files changed since the recording too. Otherwise every
  // change counts as one of the branch.
  bool has_base_changes() const { return !m_branch_paths.empty() && !m_base_paths.empty(); }
  // Returns the queries for the module at index `module`. They must not outlive this object.
  selection::OriginQueries make_queries(std::size_t module);

private:
  using Origin = selection::ChangeOrigin;
  using Paths = std::set<std::string>;

  // The origins of the code of one assembly whose source files changed.
  struct SourceOrigins {
    std::unordered_map<Hash, Origin> by_method_key;
    std::map<std::string, Origin, std::less<>> by_outer_type_name;
  };

  Origin attribute_dependency(std::size_t module, const Dependency& dependency);
  Origin attribute_code(std::size_t module, const Dependency& dependency);
  Origin attribute_class(std::size_t module, const std::string& class_name);
  std::optional<Origin> attribute_file(const Dependency& dependency) const;
  // Returns the origin of a change that may come from any input of `project` or of its references.
  Origin attribute_project(const msbuild::Project& project);
  bool has_changed_input(const msbuild::Project& project, const Paths& paths);
  // `path` is the Dependency::path of an assembly.
  const SourceOrigins& load_source_origins(std::size_t module, const std::string& path);

  const suite::TestSuite& m_suite;
  const MapContents& m_map;
  suite::CurrentBuild& m_build;
  selection::Pruner& m_pruner;
  Paths m_branch_paths;
  Paths m_base_paths;                           // Changed since the recording, but not on the branch.
  std::vector<std::optional<Origin>> m_origins; // By DependencyId.
  std::map<const fingerprint::AssemblyFingerprint*, SourceOrigins> m_source_origins;
  std::map<std::pair<const msbuild::Project*, const Paths*>, bool> m_has_changed_input;
};

} // namespace td::planning
