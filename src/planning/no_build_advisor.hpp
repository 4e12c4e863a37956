#pragma once

#include "td/model/test_plan.hpp"
#include "td/selection/pruner.hpp"

namespace td::planning {

// Collects the changed files that widen a run only because nothing accounts for them, and that "noBuild" in
// td.json could exclude. `changed_paths` are those since the recording.
class NoBuildAdvisor {
public:
  // `pruner` must outlive this object.
  explicit NoBuildAdvisor(selection::Pruner& pruner) : m_pruner(pruner) {}

  // Examines a module that was not pruned. `is_pruned_by` returns true if the given pruner would skip it.
  void check_pruning(const std::vector<std::string>& changed_paths,
                     const std::function<bool(selection::Pruner&)>& is_pruned_by);
  // Examines the classes of `selection`, whose dependencies are in `map`.
  void check_selection(const std::vector<std::string>& changed_paths, const ModuleSelection& selection,
                       const MapContents& map);

  // Returns one note for all collected files, or std::nullopt if there are none.
  std::optional<std::string> format_note() const;

private:
  using PatternsByPath = std::map<std::string, std::string>;

  PatternsByPath suggest_patterns(const std::vector<std::string>& paths);

  selection::Pruner& m_pruner;
  PatternsByPath m_patterns;
  bool m_has_selected_classes = false;
};

} // namespace td::planning
