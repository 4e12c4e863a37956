#include "td/planning/planner.hpp"

#include "canaries.hpp"
#include "change_attributor.hpp"
#include "map_age.hpp"
#include "no_build_advisor.hpp"
#include "prioritizer.hpp"
#include "pruning.hpp"
#include "state_queries.hpp"
#include "td/analysis/startup.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/base/error.hpp"
#include "td/execution/launcher.hpp"
#include "td/suite/build.hpp"
#include "td/suite/project_graph.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

namespace td::planning {

namespace {

// Sets the classes or the fallback reason of `input` by running test discovery.
void discover_classes(const suite::TestModule& module, const selection::Policy& policy,
                      fingerprint::BuildOutput& output, selection::ModuleInput& input,
                      std::vector<std::string>& warnings) {
  try {
    input.classes = execution::Launcher().discover_tests(module.tests, {});
  } catch (const frameworks::UnfilteredRunRequired& error) {
    input.fallback_reason = reason::Unsupported{error.what()};
  } catch (const Error& error) {
    // Discovery may have succeeded in the other shards, so this one must still run exactly its own classes.
    if (policy.shard.is_split()) {
      for (std::string& name : analysis::list_possible_test_classes(output)) {
        input.classes.push_back({.name = std::move(name)});
      }
    }
    if (input.classes.empty()) {
      input.fallback_reason = reason::DiscoveryFailed{error.what()};
    } else {
      warnings.push_back(fmt::format("{}: test discovery failed: {}", module.tests.name, error.what()));
    }
  }
}

selection::TraceValidator::GuardPredicate make_guard_predicate(fingerprint::BuildOutput& output) {
  return [&output](const Dependency& input, const Dependency& marker) {
    try {
      return analysis::compute_guard_checksum(output, input, marker.name) == marker.checksum;
    } catch (const std::exception&) {
      return false;
    }
  };
}

// Returns the selection that a budget divides; see selection::Rankings::run_and_budget.
ModuleSelection select_for_budget(const suite::TestModule& module, const MapContents& map,
                                  selection::Policy policy, const selection::ModuleInput& input,
                                  fingerprint::BuildOutput& output) {
  policy.shard = {};
  selection::TraceValidator validator(
      map, remove_budgeted_traces(module.traces), module.configuration,
      [&](const Dependency& dependency) { return output.is_valid(dependency); });
  validator.set_guard_predicate(make_guard_predicate(output));
  return selection::select_tests(policy, input, validator, make_state_queries(output));
}

} // namespace

PlanResult plan_tests(suite::TestSuite& suite, const MapContents& map, const selection::Policy& policy,
                      ChangeSet& changes, BuildScope scope, suite::CurrentBuild& build,
                      const RunCanary& run_canary, Logger& logger, selection::Rankings rankings) {
  PlanResult result{.plan = TestPlan(suite.modules.size())};

  // Step 1: skip the modules that no changed path can affect.
  selection::Pruner pruner = suite::make_pruner(suite, policy.rules);
  NoBuildAdvisor advisor(pruner);
  std::map<std::size_t, selection::ModuleInput> unpruned;
  std::vector<const suite::TestModule*> modules_to_build;
  std::set<std::string> changes_since_recording;
  for (std::size_t index = 0; index < suite.modules.size(); ++index) {
    const suite::TestModule& module = suite.modules[index];
    const selection::Recording recording =
        selection::find_latest_recording(module.traces, module.configuration);
    selection::ModuleInput input{.project = module.tests.name,
                                 .framework = module.tests.target.framework,
                                 .changed_paths = changes.find_changes_under_test(recording.discovery),
                                 .fallback_reason = module.get_fallback_reason()};
    const selection::ChangedPaths paths = changes.find_changes_since(recording.discovery);
    const auto is_pruned_by = [&](selection::Pruner& candidate) {
      return paths && selection::can_prune(policy, input, recording) &&
             is_unaffected(suite, module, map, recording, *paths, candidate, build.get_cache());
    };
    if (is_pruned_by(pruner)) {
      result.plan[index] = selection::skip_recorded_classes(recording);
    } else {
      advisor.check_pruning(paths.value_or(std::vector<std::string>()), is_pruned_by);
      unpruned.emplace(index, std::move(input));
    }
    if (unpruned.contains(index) || scope == BuildScope::all_modules) {
      modules_to_build.push_back(&module);
    }
    if (paths) {
      changes_since_recording.insert(paths->begin(), paths->end());
    }
  }
  result.warnings = changes.get_warnings();
  if (const std::optional<std::string>& error = changes.get_branch_error()) {
    result.warnings.push_back(fmt::format(
        "td compares only with the recording{}, since git cannot list the changes on this branch: {}.",
        policy.rules.links.empty() ? "" : ", and runs every class that \"links\" names", *error));
  }

  // Step 2: build the others.
  const Stopwatch stopwatch;
  const std::vector<std::string> branch_changes =
      changes.get_branch_changes().value_or(std::vector<std::string>());
  std::vector<std::string> all_changes(changes_since_recording.begin(), changes_since_recording.end());
  all_changes.insert(all_changes.end(), branch_changes.begin(), branch_changes.end());
  suite::build_modules(suite, modules_to_build, map, pruner, all_changes, logger);
  result.build_time = suite.arguments.no_build ? Seconds() : stopwatch.get_elapsed();
  suite.reconfigure_modules();

  // Step 3: select their classes by the checksums of the new build.
  const bool has_budget = rankings == selection::Rankings::run_and_budget;
  TestPlan budget_plan = has_budget ? result.plan : TestPlan();
  for (auto& [index, input] : unpruned) {
    const suite::TestModule& module = suite.modules[index];
    selection::TraceValidator validator = build.make_validator(index);
    validator.set_guard_predicate(make_guard_predicate(build.get_output(index)));
    input.fallback_reason = module.get_fallback_reason();
    // A canary would run without the repository's targets that prepare a test run.
    input.can_run_canaries = !input.fallback_reason && module.tests.configuration->hooks.empty();
    if (selection::needs_discovery(policy, input, validator)) {
      if (const Trace* discovery = validator.find_valid_discovery()) {
        input.classes = discovery->discovered_classes;
      } else {
        logger.print_detail("Discovering the tests of " + module.tests.name + ".");
        discover_classes(module, policy, build.get_output(index), input, result.warnings);
      }
    }
    const selection::StateWriteQueries state_queries = make_state_queries(build.get_output(index));
    result.plan[index] = selection::select_tests(policy, input, validator, state_queries);
    if (run_canary && run_canaries(index, result.plan[index], run_canary, validator, result.warnings)) {
      result.plan[index] = selection::select_tests(policy, input, validator, state_queries);
    }
    if (has_budget) {
      budget_plan[index] = select_for_budget(module, map, policy, input, build.get_output(index));
    }
    advisor.check_selection(all_changes, result.plan[index], map);
  }

  // Step 4: estimate their time, and order them.
  ChangeAttributor attributor(suite, map, build, pruner, branch_changes, changes_since_recording);
  const Prioritizer prioritizer(suite, map, attributor);
  prioritizer.set_recorded_durations(result.plan);
  result.suite_estimate = prioritizer.estimate_suite(result.plan);
  result.selected_estimate = prioritizer.estimate_selection(result.plan);
  if (rankings != selection::Rankings::none) {
    result.ranking = prioritizer.rank_classes(result.plan, BudgetedTraces::included);
  }
  if (has_budget) {
    result.budget_ranking = prioritizer.rank_classes(budget_plan, BudgetedTraces::ignored);
  }

  if (std::optional<std::string> note = advisor.format_note()) {
    result.warnings.push_back(std::move(*note));
  }
  if (std::optional<std::string> warning = check_map_age(result.plan, attributor)) {
    result.warnings.push_back(std::move(*warning));
  }
  return result;
}

} // namespace td::planning
