#include "td/selection/trace_validator.hpp"

#include "td/model/startup.hpp"

#include <algorithm>
#include <set>

namespace td::selection {

namespace {

std::vector<std::string> find_differing_keys(const TestConfiguration& left, const TestConfiguration& right) {
  std::vector<std::pair<std::string, std::string>> differences;
  std::ranges::set_symmetric_difference(left, right, std::back_inserter(differences));
  std::set<std::string> keys;
  for (const auto& [key, value] : differences) {
    keys.insert(key);
  }
  return {keys.begin(), keys.end()};
}

// Compares `configuration` with the most similar one among `traces`, none of which is equal to it.
SelectionReason find_configuration_difference(const Traces& traces, const TestConfiguration& configuration) {
  if (traces.empty()) {
    return reason::NoTrace();
  }
  std::vector<std::string> fewest_keys;
  for (const Trace* trace : traces) {
    if (std::vector<std::string> keys = find_differing_keys(trace->configuration, configuration);
        fewest_keys.empty() || keys.size() < fewest_keys.size()) {
      fewest_keys = std::move(keys);
    }
  }
  if (std::ranges::count(fewest_keys, k_format_key) > 0) {
    return reason::EarlierMapFormat();
  }
  return reason::OtherConfiguration{std::move(fewest_keys)};
}

} // namespace

TraceValidator::TraceValidator(const MapContents& map, const Traces& traces,
                               const TestConfiguration& configuration, ChecksumPredicate has_same_checksum)
    : m_map(map), m_has_same_checksum(std::move(has_same_checksum)), m_validity(map.dependencies.size()) {
  for (const Trace* trace : traces) {
    if (trace->is_discovery() && m_latest_discovery == nullptr) {
      m_latest_discovery = trace;
    }
    if (trace->method.empty()) {
      m_durations.try_emplace(trace->class_name, trace->duration);
    }
    if (trace->configuration == configuration) {
      m_traces[{trace->class_name, trace->method}].push_back(trace);
    }
  }
  if (m_traces.empty()) {
    m_unrecorded_reason = find_configuration_difference(traces, configuration);
  }
}

const Traces& TraceValidator::get_traces(const std::string& class_name, const std::string& method) const {
  static const Traces k_no_traces;
  const auto found = m_traces.find({class_name, method});
  return found == m_traces.end() ? k_no_traces : found->second;
}

bool TraceValidator::is_valid(DependencyId id) {
  std::optional<bool>& validity = m_validity.at(id);
  if (!validity) {
    validity = m_has_same_checksum(m_map.dependencies[id]);
  }
  return *validity;
}

bool TraceValidator::is_valid(const Trace& trace) {
  if (const SelectionReason* canary_reason = find_canary_reason(&trace)) {
    return std::holds_alternative<reason::StartupUnchanged>(*canary_reason);
  }
  return std::ranges::all_of(trace.get_dependency_ids(), [&](DependencyId id) { return is_valid(id); });
}

Traces TraceValidator::find_valid_traces(const std::string& class_name, const std::string& method) {
  Traces traces;
  std::ranges::copy_if(get_traces(class_name, method), std::back_inserter(traces),
                       [&](const Trace* trace) { return is_valid(*trace); });
  return traces;
}

std::vector<DependencyId> TraceValidator::find_stale_dependencies(const Trace& trace) {
  std::vector<DependencyId> stale = trace.get_dependency_ids();
  std::erase_if(stale, [&](DependencyId id) { return is_valid(id); });
  return stale;
}

bool TraceValidator::is_guard_valid(DependencyId input, DependencyId marker) {
  const auto [validity, is_new] = m_guard_validity.try_emplace(marker);
  if (is_new) {
    validity->second = m_has_same_guard(m_map.dependencies[input], m_map.dependencies[marker]);
  }
  return validity->second;
}

const TraceValidator::Changes& TraceValidator::classify_changes(const Trace& trace) {
  if (const auto found = m_changes.find(&trace); found != m_changes.end()) {
    return found->second;
  }
  // By the hash of their input, and by whether that can affect the models.
  std::map<std::pair<Hash, bool>, DependencyId> markers;
  for (const DependencyId id : m_has_same_guard ? trace.get_dependency_ids() : std::vector<DependencyId>()) {
    if (const Dependency& marker = m_map.dependencies[id]; marker.kind == DependencyKind::startup_input) {
      markers.emplace(std::pair(marker.key, marker.detail == k_model_input), id);
    }
  }
  Changes changes;
  for (const DependencyId id : find_stale_dependencies(trace)) {
    const auto is_guarded = [&](bool is_model_input) {
      const auto marker = markers.empty()
                              ? markers.end()
                              : markers.find({hash_dependency(m_map.dependencies[id]), is_model_input});
      return marker != markers.end() && is_guard_valid(id, marker->second);
    };
    if (is_guarded(false)) {
      continue;
    }
    if (is_guarded(true)) {
      changes.has_model_change = true;
    } else {
      changes.unguarded.push_back(id);
    }
  }
  return m_changes[&trace] = std::move(changes);
}

bool TraceValidator::is_conditional(const Trace& trace) {
  const auto is_startup = [&](DependencyId id) {
    return m_map.dependencies[id].kind == DependencyKind::startup;
  };
  return trace.outcome == TraceOutcome::passed && !trace.is_order_dependent &&
         find_canary_reason(&trace) == nullptr &&
         std::ranges::count_if(trace.get_dependency_ids(), is_startup) == 1 &&
         find_unguarded_changes(trace).empty();
}

const SelectionReason* TraceValidator::find_canary_reason(const Trace* trace) const {
  const auto found = m_canary_reasons.find(trace);
  return found == m_canary_reasons.end() ? nullptr : &found->second;
}

Seconds TraceValidator::get_recorded_duration(const std::string& class_name) const {
  const auto found = m_durations.find(class_name);
  return found == m_durations.end() ? Seconds() : found->second;
}

const Trace* TraceValidator::find_valid_discovery() {
  const ValidationResult result = validate_traces(get_traces({}, {}));
  return result.status == TraceStatus::valid ? result.trace : nullptr;
}

ValidationResult TraceValidator::validate_traces(const Traces& traces) {
  if (traces.empty()) {
    return {};
  }
  // The valid trace that was recorded last decides, so a failure overrides an earlier pass.
  const Trace* newest = nullptr;
  for (const Trace* trace : traces) {
    if ((newest == nullptr || trace->recorded > newest->recorded) && is_valid(*trace)) {
      newest = trace;
    }
  }
  if (newest != nullptr) {
    const bool has_passed = newest->outcome == TraceOutcome::passed;
    return {.status = has_passed ? TraceStatus::valid : TraceStatus::not_passed,
            .trace = newest,
            .valid_traces = has_passed ? Traces{newest} : Traces(),
            .duration = newest->duration};
  }
  ValidationResult result{.status = TraceStatus::stale,
                          .trace = traces.front(),
                          .stale_dependencies = find_stale_dependencies(*traces.front()),
                          .stale_traces = {traces.front()},
                          .duration = traces.front()->duration};
  // Methods sort before types, assemblies and files. The order affects only which change a reason names.
  std::ranges::sort(result.stale_dependencies, std::less(),
                    [&](DependencyId id) -> const Dependency& { return m_map.dependencies[id]; });
  return result;
}

bool TraceValidator::has_failed_method(const TestClass& test_class) const {
  return std::ranges::any_of(test_class.methods, [&](const std::string& method) {
    const Traces& traces = get_traces(test_class.name, method);
    return !traces.empty() && traces.front()->outcome != TraceOutcome::passed;
  });
}

ValidationResult TraceValidator::validate_methods(const TestClass& test_class) {
  ValidationResult total{.status = TraceStatus::valid, .is_split = true};
  for (const std::string& method : test_class.methods) {
    ValidationResult result = validate_traces(get_traces(test_class.name, method));
    total.duration += result.duration;
    if (total.stale_methods.empty()) {
      total.status = result.status;
      total.trace = result.trace;
      total.stale_dependencies = std::move(result.stale_dependencies);
    }
    if (result.status != TraceStatus::valid) {
      total.stale_methods.push_back(method);
    }
    std::ranges::copy(result.valid_traces, std::back_inserter(total.valid_traces));
    std::ranges::copy(result.stale_traces, std::back_inserter(total.stale_traces));
  }
  return total;
}

ValidationResult TraceValidator::validate_class(const TestClass& test_class) {
  ValidationResult class_result = validate_traces(get_traces(test_class.name, {}));
  if (class_result.status == TraceStatus::missing) {
    class_result.duration = get_recorded_duration(test_class.name);
  }
  const bool has_method_traces = std::ranges::any_of(test_class.methods, [&](const std::string& method) {
    return !get_traces(test_class.name, method).empty();
  });
  if (!has_method_traces || class_result.status == TraceStatus::not_passed || has_failed_method(test_class)) {
    return class_result;
  }
  ValidationResult method_result = validate_methods(test_class);
  if (class_result.status != TraceStatus::valid) {
    return method_result;
  }
  std::ranges::copy(method_result.valid_traces, std::back_inserter(class_result.valid_traces));
  return class_result;
}

} // namespace td::selection
