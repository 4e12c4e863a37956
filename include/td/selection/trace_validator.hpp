#pragma once

#include "td/model/selection_reason.hpp"

#include <functional>

namespace td::selection {

enum class TraceStatus : std::uint8_t {
  missing,    // There is no trace under this test configuration.
  valid,      // The most recent valid trace passed.
  not_passed, // The most recent valid trace has another outcome.
  stale,      // Each trace has a stale dependency.
};

// The state of the traces of one test class.
struct ValidationResult {
  TraceStatus status = TraceStatus::missing;
  // The most recent valid trace, otherwise the most recent trace, otherwise null.
  const Trace* trace = nullptr;
  // The stale dependencies of `trace`, the most specific first.
  std::vector<DependencyId> stale_dependencies;
  // The result is based on the traces of individual methods. The fields above then describe the first of
  // `stale_methods`, which are the methods without a valid passing trace.
  bool is_split = false;
  std::vector<std::string> stale_methods;
  // The valid passing traces of the class and of its methods.
  Traces valid_traces;
  // The most recent trace of the class, or of each of `stale_methods`, if none of its traces is valid.
  Traces stale_traces;
  Seconds duration{}; // The recorded duration of the entire class.
};

// Validates the traces of one test module against the current checksums. Evaluates each dependency once.
class TraceValidator {
public:
  // Returns true if the current checksum of the dependency equals the recorded one.
  using ChecksumPredicate = std::function<bool(const Dependency&)>;

  // Returns true if the guard of `input` has the checksum in `marker`, which is its
  // DependencyKind::startup_input.
  using GuardPredicate = std::function<bool(const Dependency& input, const Dependency& marker)>;

  // `traces` belong to `map`, which must outlive the validator. Only traces of `configuration` can be valid.
  TraceValidator(const MapContents& map, const Traces& traces, const TestConfiguration& configuration,
                 ChecksumPredicate has_same_checksum);

  const MapContents& get_map() const { return m_map; }
  // Returns why there is no trace under this configuration, or std::nullopt if there is one.
  const std::optional<SelectionReason>& get_unrecorded_reason() const { return m_unrecorded_reason; }
  // Returns the most recent discovery trace under any configuration, valid or not, or null.
  const Trace* get_latest_discovery() const { return m_latest_discovery; }
  // Returns the duration in the most recent trace of `class_name` under any configuration, or zero.
  Seconds get_recorded_duration(const std::string& class_name) const;
  // Returns true if the most recent trace of a method of `test_class` did not pass.
  bool has_failed_method(const TestClass& test_class) const;

  ValidationResult validate_class(const TestClass& test_class);
  // Returns a valid passing discovery trace, or null.
  const Trace* find_valid_discovery();
  // Returns the valid traces of any outcome of `class_name`, or of its `method` unless that is empty.
  Traces find_valid_traces(const std::string& class_name, const std::string& method);
  std::vector<DependencyId> find_stale_dependencies(const Trace& trace);

  // Without a guard predicate, no dependency counts as a startup input.
  void set_guard_predicate(GuardPredicate has_same_guard) { m_has_same_guard = std::move(has_same_guard); }
  // Returns the stale dependencies of `trace` that may have effects other than on the startup's result.
  const std::vector<DependencyId>& find_unguarded_changes(const Trace& trace) {
    return classify_changes(trace).unguarded;
  }
  // Returns true if a stale dependency of `trace` may affect the models of EF Core, and nothing else.
  bool has_model_change(const Trace& trace) { return classify_changes(trace).has_model_change; }
  // Returns true if `trace` is stale, but a canary can show that its class is unaffected.
  bool is_conditional(const Trace& trace);
  // Stores the outcome of a canary for `trace`, which reason::StartupUnchanged makes valid.
  void set_canary_reason(const Trace& trace, SelectionReason canary_reason) {
    m_canary_reasons[&trace] = std::move(canary_reason);
  }
  // Returns null if no canary has run for `trace`.
  const SelectionReason* find_canary_reason(const Trace* trace) const;

private:
  struct Changes {
    std::vector<DependencyId> unguarded;
    bool has_model_change = false;
  };

  const Changes& classify_changes(const Trace& trace);
  bool is_guard_valid(DependencyId input, DependencyId marker);
  const Traces& get_traces(const std::string& class_name, const std::string& method) const;
  bool is_valid(DependencyId id);
  bool is_valid(const Trace& trace);
  ValidationResult validate_traces(const Traces& traces);
  ValidationResult validate_methods(const TestClass& test_class);

  const MapContents& m_map;
  ChecksumPredicate m_has_same_checksum;
  std::map<std::pair<std::string, std::string>, Traces> m_traces; // By class and method.
  std::map<std::string_view, Seconds> m_durations;
  const Trace* m_latest_discovery = nullptr;
  std::optional<SelectionReason> m_unrecorded_reason;
  std::vector<std::optional<bool>> m_validity; // By DependencyId.
  GuardPredicate m_has_same_guard;
  std::map<DependencyId, bool> m_guard_validity; // By the id of the marker.
  std::map<const Trace*, Changes> m_changes;
  std::map<const Trace*, SelectionReason> m_canary_reasons;
};

} // namespace td::selection
