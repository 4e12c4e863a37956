#include "test.hpp"

#include "class_patterns.hpp"
#include "coverage_run.hpp"
#include "execution.hpp"
#include "fail_fast.hpp"
#include "fallback.hpp"
#include "run_model.hpp"
#include "td/commands/planned_run.hpp"
#include "td/report/json.hpp"
#include "td/report/priority.hpp"

namespace td::commands {

namespace {

// Adds the warnings about td.json to `run`. Returns false if the classes are unknown until the tests have
// run.
bool add_pattern_notes(const Session& session, report::Run& run) {
  const std::optional<std::vector<std::string>> notes = check_class_patterns(session, run);
  if (notes) {
    run.notes.insert(run.notes.end(), notes->begin(), notes->end());
  }
  return notes.has_value();
}

// Returns the classes with a failure in the shadow run `run` that `plan` would have skipped.
std::vector<report::Miss> find_misses(const TestPlan& plan, const report::Run& run) {
  std::vector<report::Miss> misses;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const report::Module& module = run.modules[index];
    std::set<std::string> missed_classes;
    for (const TestResult& test : module.result->tests) {
      if (is_failure(test.outcome) && !plan[index].includes_test(test) &&
          missed_classes.insert(test.class_name).second) {
        misses.push_back({module.project, module.framework, test.class_name});
      }
    }
  }
  return misses;
}

// Prints the end of the plan of a command that runs no tests.
void print_totals(const report::Run& run, Terminal& terminal) {
  if (const std::string deferrals = report::describe_deferrals(run); !deferrals.empty()) {
    terminal.print_message(deferrals);
  }
  terminal.print_message(report::describe_selection_totals(run));
}

} // namespace

ExitStatus run_test_command(const Options& options, Terminal& terminal) {
  Session session(options, terminal);
  return run_loaded_tests(session, session.try_load_suite());
}

ExitStatus run_loaded_tests(Session& session, bool is_modeled) {
  const Options& options = session.options;
  Terminal& terminal = session.terminal;
  if (!is_modeled) {
    return run_fallback(session, report::Mode::test);
  }
  CoverageRun coverage(session);
  PlannedRun planned = plan_run(session, options.dry_run ? Canaries::omit : Canaries::run);
  report::Run& run = planned.run;
  // Without coverage, this frees the assemblies. The classes that it adds have no rank, and so no batch.
  const bool is_extended = coverage.extend_plan(planned.plan, run, std::move(planned.build));
  const Batches batches =
      options.priority.fails_fast && !is_extended ? plan_batches(session, planned) : Batches();
  const bool are_patterns_checked = add_pattern_notes(session, run);
  terminal.print_lines(report::render_plan(run, terminal.get_style()));
  if (batches.items.size() > 1) {
    terminal.print_message(describe_batches(planned, batches));
  }
  if (options.dry_run) {
    print_totals(run, terminal);
    return ExitStatus::passed;
  }
  publish::Reporter reporter(options.reports, terminal.make_sink());
  reporter.start_run(run);
  if (batches.items.size() > 1) {
    execute_until_failure(session, batches, planned, reporter);
  } else {
    execute_batches(session, planned.plan, {planned.plan}, run, reporter);
  }
  if (!are_patterns_checked) {
    report_class_patterns(session, run);
  }
  if (options.shadow) {
    run.misses = find_misses(planned.plan, run);
  }
  coverage.finish_report(run);
  run.duration = std::chrono::system_clock::now() - session.started;
  return finish_run(run, reporter, terminal);
}

void run_affected_command(const Options& options, bool as_json, Terminal& terminal) {
  Session session(options, terminal);
  report::Run run;
  if (session.try_load_suite()) {
    run = plan_run(session, Canaries::omit, selection::Rankings::run).run;
    add_pattern_notes(session, run);
  } else {
    run = plan_fallback(session, report::Mode::test);
    // `td test --remaining` accepts only a plan that has a budget.
    if (options.priority.budget) {
      run.budget = {options.priority.budget_text, options.priority.is_remaining};
    }
  }
  if (as_json) {
    return terminal.print_lines(report::render_plan_json(run));
  }
  terminal.print_lines(report::render_plan(run, terminal.get_style()));
  for (const std::string& line : report::describe_order(run, terminal.get_style().verbose)) {
    terminal.print_message(line);
  }
  print_totals(run, terminal);
}

} // namespace td::commands
