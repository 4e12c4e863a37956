#include "td/selection/selector.hpp"

#include "shared_state.hpp"
#include "td/selection/canary.hpp"
#include "td/selection/cost_model.hpp"

#include <algorithm>
#include <utility>

namespace td::selection {

namespace {

// Returns why no class of the module can be skipped, if that is known without validating a trace.
std::optional<SelectionReason> find_module_reason(const Policy& policy, const TraceValidator& validator) {
  if (policy.run_all_option) {
    return reason::RunAll{*policy.run_all_option};
  }
  return policy.has_map ? validator.get_unrecorded_reason() : reason::NoMap();
}

ModuleSelection select_fallback(const Policy& policy, const ModuleInput& module,
                                const SelectionReason& cause) {
  if (policy.purpose == Purpose::record) {
    return {.action = ModuleAction::skip, .reason = cause};
  }
  // Discovery may have succeeded in the other shards, which then run only their classes.
  if (std::holds_alternative<reason::DiscoveryFailed>(cause) ||
      policy.shard.contains_module(module.project, module.framework)) {
    return {.action = ModuleAction::run_unfiltered, .reason = cause};
  }
  return {.action = ModuleAction::skip, .reason = reason::OtherShard()};
}

// The classes of an earlier recording give the plan the durations by which shards are balanced.
ModuleSelection select_all(const SelectionReason& cause, const TraceValidator& validator) {
  ModuleSelection selection{.action = ModuleAction::run_unfiltered, .reason = cause};
  if (const Trace* discovery = validator.get_latest_discovery();
      discovery != nullptr && !std::holds_alternative<reason::RunAll>(cause)) {
    for (const TestClass& test_class : discovery->discovered_classes) {
      selection.classes.push_back({.test_class = test_class,
                                   .action = ClassAction::run,
                                   .reason = cause,
                                   .recorded_duration = validator.get_recorded_duration(test_class.name)});
    }
  }
  return selection;
}

// Returns the reason to run all methods of a class that takes precedence over its traces.
std::optional<SelectionReason> find_forcing_reason(const Policy& policy, const ModuleInput& module,
                                                   const TestClass& test_class) {
  if (policy.run_all_option) {
    return reason::RunAll{*policy.run_all_option};
  }
  return policy.purpose == Purpose::test
             ? find_rule_reason(policy.rules, test_class.name, module.changed_paths)
             : std::nullopt;
}

SelectionReason get_trace_reason(const ValidationResult& result, const TraceValidator& validator) {
  if (const SelectionReason* canary_reason = validator.find_canary_reason(result.trace)) {
    return *canary_reason;
  }
  switch (result.status) {
  case TraceStatus::valid:
    return reason::NoDependencyChanged();
  case TraceStatus::not_passed:
    return reason::NotPassed{result.trace->outcome, result.trace->untraceable_reason};
  case TraceStatus::stale:
    return reason::StaleDependency{result.stale_dependencies.front()};
  case TraceStatus::missing:
    break;
  }
  return reason::NoTrace();
}

// Appends the stale dependencies of the other methods of a split class to those of its first stale method.
void add_method_dependencies(const Traces& stale_traces, TraceValidator& validator,
                             std::vector<DependencyId>& ids) {
  std::set<DependencyId> known_ids(ids.begin(), ids.end());
  for (const Trace* trace : stale_traces) {
    std::ranges::copy_if(validator.find_stale_dependencies(*trace), std::back_inserter(ids),
                         [&](DependencyId id) { return known_ids.insert(id).second; });
  }
}

ClassSelection select_class(const Policy& policy, const ModuleInput& module, const TestClass& test_class,
                            ValidationResult result, TraceValidator& validator,
                            const std::optional<StateChanges>& state_changes) {
  // Another recording would find the class untraceable again, whereas a failure or a skip may be transient.
  if (policy.purpose == Purpose::record && result.status == TraceStatus::not_passed &&
      result.trace->outcome == TraceOutcome::untraceable) {
    result.status = TraceStatus::valid;
    result.valid_traces = {result.trace};
  }
  std::optional<SelectionReason> forcing_reason = find_forcing_reason(policy, module, test_class);
  if (!forcing_reason && state_changes &&
      (result.status == TraceStatus::valid || result.status == TraceStatus::stale)) {
    forcing_reason = state_changes->find_reason(result.valid_traces);
  }
  ClassSelection selection{.test_class = test_class,
                           .reason = forcing_reason ? *forcing_reason : get_trace_reason(result, validator),
                           .recorded_duration = result.duration,
                           .is_split = result.is_split,
                           .trace = result.trace,
                           .stale_dependencies = std::move(result.stale_dependencies),
                           .valid_traces = std::move(result.valid_traces)};
  if (result.is_split) {
    add_method_dependencies(result.stale_traces, validator, selection.stale_dependencies);
  }
  if (!forcing_reason && result.status == TraceStatus::valid) {
    return selection;
  }
  selection.action = policy.shard.contains_class(module.project, module.framework, test_class.name)
                         ? ClassAction::run
                         : ClassAction::run_in_other_shard;
  const bool can_select_methods =
      !forcing_reason && (policy.purpose == Purpose::record || result.status == TraceStatus::stale);
  if (selection.action == ClassAction::run && can_select_methods &&
      result.stale_methods.size() < test_class.methods.size()) {
    selection.test_class.selected_methods = std::move(result.stale_methods);
  }
  if (selection.action == ClassAction::run && !forcing_reason && module.can_run_canaries) {
    std::ranges::copy_if(result.stale_traces, std::back_inserter(selection.conditional_traces),
                         [&](const Trace* trace) { return validator.is_conditional(*trace); });
  }
  return selection;
}

// Runs the entire module if a selected class fails in isolation. Returns true if it does.
bool select_order_dependencies(ModuleSelection& selection) {
  const auto found = std::ranges::find_if(selection.classes, [](const ClassSelection& test_class) {
    return test_class.action == ClassAction::run && test_class.trace != nullptr &&
           test_class.trace->is_order_dependent;
  });
  if (found == selection.classes.end()) {
    return false;
  }
  selection.action = ModuleAction::run_unfiltered;
  selection.reason = reason::OrderDependent{found->test_class.name};
  for (ClassSelection& test_class : selection.classes) {
    if (std::exchange(test_class.action, ClassAction::run) != ClassAction::run) {
      test_class.reason = selection.reason;
    }
    test_class.test_class.selected_methods.clear();
    test_class.conditional_traces.clear();
  }
  return true;
}

// Keeps only the conditional traces for which a canary will run.
void remove_ungrouped_traces(ModuleSelection& selection, TraceValidator& validator) {
  std::set<const Trace*> grouped;
  for (const Traces& group : find_canary_groups(selection, validator)) {
    grouped.insert(group.begin(), group.end());
  }
  for (ClassSelection& test_class : selection.classes) {
    std::erase_if(test_class.conditional_traces,
                  [&](const Trace* trace) { return !grouped.contains(trace); });
  }
}

void choose_module_action(const Policy& policy, ModuleSelection& selection) {
  const auto count_classes = [&](ClassAction action) {
    return std::ranges::count(selection.classes, action, &ClassSelection::action);
  };
  if (selection.classes.empty()) {
    selection.action = policy.purpose == Purpose::test ? ModuleAction::run_unfiltered : ModuleAction::skip;
    selection.reason = reason::NoTestsDiscovered();
  } else if (count_classes(ClassAction::run) == 0) {
    const auto confirmed = std::ranges::find_if(selection.classes, [](const ClassSelection& test_class) {
      return std::holds_alternative<reason::StartupUnchanged>(test_class.reason);
    });
    selection.action = ModuleAction::skip;
    selection.reason = count_classes(ClassAction::run_in_other_shard) > 0
                           ? SelectionReason(reason::OtherShard())
                       : confirmed != selection.classes.end() ? confirmed->reason
                                                              : reason::NoDependencyChanged();
  } else if (policy.purpose == Purpose::record || !select_order_dependencies(selection)) {
    const bool runs_all = std::ranges::all_of(selection.classes, [](const ClassSelection& test_class) {
      return test_class.action == ClassAction::run && test_class.test_class.selected_methods.empty();
    });
    selection.action = runs_all ? ModuleAction::run_unfiltered : ModuleAction::run_classes;
    selection.reason = reason::ClassesSelected();
  }
}

} // namespace

bool needs_discovery(const Policy& policy, const ModuleInput& module, const TraceValidator& validator) {
  // Shards divide a module by class, whatever each shard's map contains.
  return !module.fallback_reason && (policy.purpose == Purpose::record || policy.shard.is_split() ||
                                     !find_module_reason(policy, validator));
}

ModuleSelection select_tests(const Policy& policy, const ModuleInput& module, TraceValidator& validator,
                             const StateWriteQueries& state_queries) {
  if (module.fallback_reason) {
    return select_fallback(policy, module, *module.fallback_reason);
  }
  const std::optional<SelectionReason> module_reason = find_module_reason(policy, validator);
  if (module_reason && !needs_discovery(policy, module, validator)) {
    return select_all(*module_reason, validator);
  }
  std::vector<ValidationResult> results;
  results.reserve(module.classes.size());
  for (const TestClass& test_class : module.classes) {
    results.push_back(validator.validate_class(test_class));
  }
  // A recording runs each class in a new process.
  std::optional<StateChanges> state_changes;
  std::set<std::string> linked_classes;
  if (policy.purpose == Purpose::test) {
    linked_classes = state_changes.emplace(module.classes, results, validator, state_queries)
                         .find_linked_classes(module.classes, results);
  }
  ModuleSelection selection{.is_validated = true};
  for (std::size_t index = 0; index < results.size(); ++index) {
    selection.classes.push_back(select_class(policy, module, module.classes[index], std::move(results[index]),
                                             validator, state_changes));
    selection.classes.back().needs_shared_process = linked_classes.contains(module.classes[index].name);
  }
  choose_module_action(policy, selection);
  remove_ungrouped_traces(selection, validator);
  if (module_reason && std::holds_alternative<reason::ClassesSelected>(selection.reason)) {
    selection.reason = *module_reason;
  }
  return selection;
}

bool can_prune(const Policy& policy, const ModuleInput& module, const Recording& recording) {
  return !module.fallback_reason && recording.is_complete &&
         std::ranges::none_of(
             recording.discovery->discovered_classes,
             [&](const TestClass& test_class) {
               return find_rule_reason(policy.rules, test_class.name, module.changed_paths).has_value();
             }) &&
         !policy.run_all_option;
}

ModuleSelection skip_recorded_classes(const Recording& recording) {
  const CostModel costs(recording.traces, recording.discovery->configuration);
  ModuleSelection selection{.action = ModuleAction::skip, .reason = reason::NoChangedFile()};
  for (const TestClass& test_class : recording.discovery->discovered_classes) {
    selection.classes.push_back({.test_class = test_class,
                                 .reason = selection.reason,
                                 .recorded_duration = costs.get_recorded_duration(test_class.name)});
  }
  return selection;
}

} // namespace td::selection
