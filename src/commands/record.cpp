#include "class_patterns.hpp"
#include "coverage_run.hpp"
#include "fallback.hpp"
#include "map_file.hpp"
#include "run_model.hpp"
#include "td/recording/recording.hpp"
#include "td/suite/build.hpp"

namespace td::commands {

namespace {

TestPlan record_suite(Session& session, report::Run& run, publish::Reporter& reporter) {
  TestPlan recorded_plan;
  Terminal& terminal = session.terminal;
  suite::CurrentBuild build(session.suite, session.map, session.options.rules);
  bool is_plan_printed = false; // The plan includes the notes up to then.
  const recording::Listener listener{
      .on_plan =
          [&](const TestPlan& plan) {
            describe_plan(recorded_plan = plan, build, run);
            terminal.print_lines(report::render_plan(run, terminal.get_style()));
            is_plan_printed = true;
            reporter.start_run(run);
          },
      .on_result = [&](std::size_t module, const TestResult& test) { reporter.add_result(module, test); },
      .on_rerun = [&](std::size_t module) { reporter.begin_rerun(module); },
      .on_note =
          [&](const std::string& message) {
            if (is_plan_printed) {
              terminal.print_message(message);
            }
            run.notes.push_back(message);
          }};
  const Stopwatch stopwatch;
  recording::Results results =
      recording::record_tests(session.suite, session.get_policy(selection::Purpose::record),
                              session.options.recording, session.started, build, listener, terminal);
  run.test_time = stopwatch.get_elapsed();
  for (std::size_t module = 0; module < results.size(); ++module) {
    run.modules[module].result = std::move(results[module]);
  }
  return recorded_plan;
}

} // namespace

ExitStatus run_record_command(const Options& options, Terminal& terminal) {
  Session session(options, terminal);
  session.map = prepare_map(session.suite.map_file, terminal);
  // A fresh evaluation lets the map list new source files.
  if (!session.suite.load_projects(session.map, suite::Evaluation::fresh, terminal)) {
    return run_fallback(session, report::Mode::record);
  }
  const Stopwatch stopwatch;
  suite::build_all_modules(session.suite, session.map, terminal);
  const Seconds build_time = stopwatch.get_elapsed();
  session.suite.reconfigure_modules();

  report::Run run = make_run(session, report::Mode::record);
  run.build_time = build_time;
  publish::Reporter reporter(options.reports, terminal.make_sink());
  CoverageRun coverage(session);
  coverage.forget_untraceable_classes();
  coverage.add_plan(record_suite(session, run, reporter));
  coverage.finish_report(run);
  report_class_patterns(session, run);
  run.duration = std::chrono::system_clock::now() - session.started;
  return finish_run(run, reporter, terminal);
}

} // namespace td::commands
