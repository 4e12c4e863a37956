#include "no_build_advisor.hpp"

#include "td/base/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace td::planning {

namespace {

constexpr std::size_t k_max_named_files = 3;

std::set<std::string> get_distinct_patterns(const std::map<std::string, std::string>& patterns_by_path) {
  std::set<std::string> patterns;
  for (const auto& [path, pattern] : patterns_by_path) {
    patterns.insert(pattern);
  }
  return patterns;
}

} // namespace

NoBuildAdvisor::PatternsByPath NoBuildAdvisor::suggest_patterns(const std::vector<std::string>& paths) {
  PatternsByPath patterns;
  for (const std::string& path : paths) {
    if (std::optional<std::string> pattern = m_pruner.suggest_no_build_pattern(path)) {
      patterns.emplace(path, std::move(*pattern));
    }
  }
  return patterns;
}

void NoBuildAdvisor::check_pruning(const std::vector<std::string>& changed_paths,
                                   const std::function<bool(selection::Pruner&)>& is_pruned_by) {
  PatternsByPath patterns = suggest_patterns(changed_paths);
  if (patterns.empty()) {
    return;
  }
  selection::Pruner candidate = m_pruner.add_no_build_patterns(get_distinct_patterns(patterns));
  if (is_pruned_by(candidate)) {
    m_patterns.merge(patterns);
  }
}

void NoBuildAdvisor::check_selection(const std::vector<std::string>& changed_paths,
                                     const ModuleSelection& selection, const MapContents& map) {
  const auto runs_only_for_unaccounted_files = [&](const ClassSelection& test_class) {
    return std::holds_alternative<reason::StaleDependency>(test_class.reason) &&
           std::ranges::all_of(test_class.stale_dependencies, [&](DependencyId id) {
             return map.dependencies[id].kind == DependencyKind::unaccounted_files;
           });
  };
  if (std::ranges::none_of(selection.classes, runs_only_for_unaccounted_files)) {
    return;
  }
  PatternsByPath patterns = suggest_patterns(changed_paths);
  std::erase_if(patterns,
                [&](const auto& entry) { return !m_pruner.may_configure_external_process(entry.first); });
  m_has_selected_classes = m_has_selected_classes || !patterns.empty();
  m_patterns.merge(patterns);
}

std::optional<std::string> NoBuildAdvisor::format_note() const {
  if (m_patterns.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (auto entry = m_patterns.begin(); entry != m_patterns.end() && names.size() < k_max_named_files;
       ++entry) {
    names.push_back(entry->first);
  }
  const std::size_t omitted_count = m_patterns.size() - names.size();
  const nlohmann::json patterns = get_distinct_patterns(m_patterns);
  return fmt::format(
      "{}, since no project accounts for {}{}. If no build, and no server or secret that the tests use, "
      "depends on "
      "the matching files, add \"noBuild\": {} to td.json and record again.",
      m_has_selected_classes ? "The classes that use a server or a secret run" : "More projects are built",
      join(names, ", "),
      omitted_count == 0 ? "" : " and " + format_count(omitted_count, "other file", "other files"),
      patterns.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

} // namespace td::planning
