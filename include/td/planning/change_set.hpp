#pragma once

#include "td/selection/rules.hpp"
#include "td/suite/test_suite.hpp"

namespace td::planning {

// The paths that changed on this branch, and since each recording.
class ChangeSet {
public:
  // `base` is empty for the default. `extra_paths` count as changed on the branch and since each recording.
  // `suite` and `map` must outlive this object.
  ChangeSet(const suite::TestSuite& suite, const MapContents& map, std::string base,
            std::vector<std::string> extra_paths);

  const std::string& get_base() const { return m_base; }
  // Returns a message for each cause of unknown changes since a recording.
  const std::vector<std::string>& get_warnings() const { return m_warnings; }
  const selection::ChangedPaths& get_branch_changes() const { return m_branch_changes; }
  // Returns why only the changes on the branch are unknown, as in a shallow clone, or std::nullopt.
  const std::optional<std::string>& get_branch_error() const { return m_branch_error; }
  // Returns the paths that differ from the working tree in which `discovery` was confirmed. They come from
  // the manifest in the map, and need no history. `discovery` may be null, in which case they are unknown.
  selection::ChangedPaths find_changes_since(const Trace* discovery);
  // Returns the changes to test: those of the branch or, on the base itself, those since `discovery`. They
  // are unknown if the former are, because a recording on the branch confirms the classes that "links"
  // selects without running them.
  selection::ChangedPaths find_changes_under_test(const Trace* discovery);

private:
  // Removes td's own files from `paths`, and adds the extra paths.
  std::vector<std::string> adjust_paths(std::vector<std::string> paths) const;

  const suite::TestSuite& m_suite;
  const MapContents& m_map;
  std::string m_base;
  std::vector<std::string> m_extra_paths;
  std::vector<std::string> m_warnings;
  std::optional<git::Manifest> m_working_tree;
  selection::ChangedPaths m_branch_changes;
  std::optional<std::string> m_branch_error;
  std::map<std::string, selection::ChangedPaths> m_changes_by_manifest;
};

} // namespace td::planning
