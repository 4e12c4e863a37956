#include "td/selection/canary.hpp"

#include <algorithm>
#include <unordered_map>

namespace td::selection {

namespace {

std::vector<const Dependency*> find_markers(const Trace& trace, const MapContents& map, DependencyKind kind) {
  std::vector<const Dependency*> markers;
  for (const DependencyId id : trace.get_dependency_ids()) {
    if (map.dependencies[id].kind == kind) {
      markers.push_back(&map.dependencies[id]);
    }
  }
  return markers;
}

// Returns the key of the startup of `trace`, followed by those of its models if they may have changed. A
// trace has several if it inherited the dependencies of another.
std::vector<Hash> get_group_key(const Trace& trace, TraceValidator& validator) {
  std::set<Hash> model_keys;
  if (validator.has_model_change(trace)) {
    for (const Dependency* marker :
         find_markers(trace, validator.get_map(), DependencyKind::all_entity_types)) {
      model_keys.insert(marker->key);
    }
  }
  std::vector<Hash> keys{find_markers(trace, validator.get_map(), DependencyKind::startup).front()->key};
  keys.insert(keys.end(), model_keys.begin(), model_keys.end());
  return keys;
}

bool is_model_result_kind(DependencyKind kind) {
  return kind == DependencyKind::entity_type || kind == DependencyKind::all_entity_types;
}

// Compares the markers of traces with the current result, each marker once.
class ResultComparer {
public:
  // Unless `has_model_change`, the canary need not have built the same models as the other classes.
  ResultComparer(const MapContents& map, const StartupResult& result, bool has_model_change)
      : m_map(map), m_result(result), m_has_model_change(has_model_change) {}

  // Returns a marker of `trace` whose checksum differs, or null. A change of the entire model takes
  // precedence.
  const Dependency* find_changed_result(const Trace& trace) {
    const Dependency* changed = nullptr;
    for (const DependencyId id : trace.get_dependency_ids()) {
      const Dependency& marker = m_map.dependencies[id];
      if (is_startup_result_kind(marker.kind) && (m_has_model_change || !is_model_result_kind(marker.kind)) &&
          (changed == nullptr || marker.kind == DependencyKind::all_entity_types)) {
        const auto [entry, is_new] = m_has_changed.try_emplace(id);
        entry->second = is_new ? m_result.compute_checksum(marker) != marker.checksum : entry->second;
        changed = entry->second ? &marker : changed;
      }
    }
    return changed;
  }

private:
  const MapContents& m_map;
  const StartupResult& m_result;
  bool m_has_model_change;
  std::unordered_map<DependencyId, bool> m_has_changed;
};

// A startup may catch the exception of a schema that cannot be created, and the canary may not need that
// schema.
bool has_new_entity_exception(const Trace& canary, const StartupResult& result, const MapContents& map) {
  return std::ranges::any_of(
      find_markers(canary, map, DependencyKind::all_entity_types), [&](const Dependency* marker) {
        return !std::ranges::includes(decode_exceptions(marker->detail), result.entity_exceptions);
      });
}

// Returns why `run` does not prove that the changes have no effects other than on the startup's result.
std::optional<SelectionReason> find_failure_reason(const Trace& canary, const CanaryRun& run,
                                                   TraceValidator& validator) {
  const MapContents& map = validator.get_map();
  if (!run.has_passed || !run.result) {
    return reason::CanaryFailed{canary.class_name};
  }
  std::map<Hash, std::string> new_methods = run.executed_methods;
  for (const DependencyId id : canary.get_dependency_ids()) {
    if (is_code_kind(map.dependencies[id].kind)) {
      new_methods.erase(map.dependencies[id].key);
    }
  }
  if (!new_methods.empty()) {
    return reason::NewStartupCode{canary.class_name, new_methods.begin()->second};
  }
  if (validator.has_model_change(canary) && has_new_entity_exception(canary, *run.result, map)) {
    return reason::StartupChanged{DependencyKind::all_entity_types, canary.class_name};
  }
  return std::nullopt;
}

} // namespace

const Trace* choose_canary(const Traces& group) {
  const Trace* canary = nullptr;
  Seconds total{};
  for (const Trace* trace : group) {
    total += trace->duration;
    // The trace of a batch also has the startups of the other classes.
    if (trace->batch_size == 1 && (canary == nullptr || trace->duration < canary->duration)) {
      canary = trace;
    }
  }
  return canary != nullptr && total - canary->duration > canary->duration + k_canary_overhead ? canary
                                                                                              : nullptr;
}

std::vector<Traces> find_canary_groups(const ModuleSelection& selection, TraceValidator& validator) {
  std::map<std::vector<Hash>, Traces> by_startup;
  for (const ClassSelection& test_class : selection.classes) {
    for (const Trace* trace : test_class.conditional_traces) {
      by_startup[get_group_key(*trace, validator)].push_back(trace);
    }
  }
  std::vector<Traces> groups;
  for (auto& [key, group] : by_startup) {
    if (choose_canary(group) != nullptr) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

Traces apply_canary_run(const Traces& group, const Trace& canary, const CanaryRun& run,
                        TraceValidator& validator) {
  const std::optional<SelectionReason> failure_reason = find_failure_reason(canary, run, validator);
  if (!run.result) {
    std::ranges::for_each(group,
                          [&](const Trace* trace) { validator.set_canary_reason(*trace, *failure_reason); });
    return {};
  }
  ResultComparer comparer(validator.get_map(), *run.result, validator.has_model_change(canary));
  Traces unchanged;
  std::ranges::copy_if(group, std::back_inserter(unchanged),
                       [&](const Trace* trace) { return comparer.find_changed_result(*trace) == nullptr; });
  for (const Trace* trace : group) {
    // A startup that fails changes all results, none of which is the cause.
    const Dependency* marker =
        run.has_passed || !unchanged.empty() ? comparer.find_changed_result(*trace) : nullptr;
    validator.set_canary_reason(
        *trace, marker != nullptr ? reason::StartupChanged{marker->kind, marker->name}
                                  : failure_reason.value_or(reason::StartupUnchanged{canary.class_name}));
  }
  return failure_reason && comparer.find_changed_result(canary) != nullptr ? unchanged : Traces();
}

} // namespace td::selection
