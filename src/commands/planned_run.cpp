#include "td/commands/planned_run.hpp"

#include "prioritized_run.hpp"
#include "run_model.hpp"
#include "td/coverage/uncovered_methods.hpp"
#include "td/planning/planner.hpp"
#include "td/platform/capacity.hpp"
#include "td/recording/canary.hpp"

#include <fmt/core.h>

namespace td::commands {

namespace {

selection::Rankings get_required_rankings(const PriorityOptions& options) {
  if (options.budget) {
    return selection::Rankings::run_and_budget;
  }
  return options.fails_fast ? selection::Rankings::run : selection::Rankings::none;
}

Seconds estimate_saved_time(const planning::PlanResult& result, Seconds canary_time) {
  const std::size_t processor_count = platform::get_processor_count();
  return std::max(result.suite_estimate.get_wall_time(processor_count) -
                      result.selected_estimate.get_wall_time(processor_count) - canary_time,
                  Seconds());
}

} // namespace

PlannedRun plan_run(Session& session, Canaries canaries, selection::Rankings rankings) {
  const Options& options = session.options;
  auto build = std::make_unique<suite::CurrentBuild>(session.suite, session.map, options.rules);
  planning::ChangeSet changes(session.suite, session.map, options.base, options.also_changed);
  Seconds canary_time{};
  const planning::RunCanary run_canary = [&](std::size_t module, const std::vector<TestClass>& discovered,
                                             const Trace& trace) {
    session.terminal.print_progress(fmt::format("Running {} as a canary.", trace.class_name));
    const Stopwatch stopwatch;
    CanaryRun run =
        recording::run_canary(session.suite.modules[module].tests, discovered, trace, build->get_cache());
    canary_time += stopwatch.get_elapsed();
    return run;
  };
  planning::PlanResult result = planning::plan_tests(
      session.suite, session.map, session.get_policy(selection::Purpose::test), changes,
      options.shadow || session.coverage != nullptr ? planning::BuildScope::all_modules
                                                    : planning::BuildScope::unpruned_modules,
      *build, canaries == Canaries::run ? run_canary : planning::RunCanary(), session.terminal,

      std::max(rankings, get_required_rankings(options.priority)));

  report::Run run = make_run(session, options.shadow ? report::Mode::shadow : report::Mode::test);
  run.base = changes.get_base();
  run.changed_paths = changes.get_branch_changes().value_or(std::vector<std::string>());
  run.build_time = result.build_time;
  run.test_time = canary_time;
  run.saved_time = estimate_saved_time(result, canary_time);
  if (session.map_error) {
    run.notes.push_back(
        fmt::format("All tests run, since {}. `td record` creates a map.", *session.map_error));
  }
  run.notes.insert(run.notes.end(), result.warnings.begin(), result.warnings.end());
  describe_plan(result.plan, *build, run);
  if (!run.changed_paths.empty()) {
    for (const fingerprint::SourceMethod& method : coverage::find_uncovered_methods(
             session.suite, session.map, result.plan, {run.changed_paths.begin(), run.changed_paths.end()},
             *build, session.terminal)) {
      run.uncovered.push_back(fmt::format("{}, {}:{}", method.label, method.file, method.line));
    }
  }
  PlannedRun planned{std::move(result.plan), std::move(run), std::move(build), std::move(result.ranking),
                     std::move(result.budget_ranking)};
  describe_ranking(planned);
  if (options.priority.budget) {
    apply_budget(session, planned);
  }
  return planned;
}

Jobs make_jobs(const Session& session, const TestPlan& plan) {
  Jobs jobs;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const ModuleAction action = session.options.shadow ? ModuleAction::run_unfiltered : plan[index].action;
    if (action != ModuleAction::skip) {
      jobs.module_indices.push_back(index);
      jobs.jobs.push_back({.module = &session.suite.modules[index].tests,
                           .discovered_classes = plan[index].get_discovered_classes()});
      if (action == ModuleAction::run_classes) {
        jobs.jobs.back().classes = plan[index].get_selected_classes();
      }
    }
  }
  return jobs;
}

} // namespace td::commands
