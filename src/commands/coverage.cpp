#include "coverage_run.hpp"
#include "run_model.hpp"
#include "td/base/error.hpp"

namespace td::commands {

ExitStatus run_coverage_command(const Options& command_options, Terminal& terminal) {
  Options options = command_options;
  options.run_all.reset();
  // td.json may request reports of test results, and this command has none.
  publish::ReportOptions& reports = options.reports;
  reports.trx = reports.junit = std::nullopt;
  reports.azdo_publish = false;
  reports.coverage = reports.coverage.value_or(fs::path());

  Session session(options, terminal);
  session.load_suite();
  if (session.map_error) {
    throw Error(*session.map_error + "; `td record` creates one");
  }
  CoverageRun coverage(session);
  PlannedRun planned = plan_run(session, Canaries::omit);
  coverage.add_plan(planned.plan, std::move(planned.build));
  report::Run run{.root = planned.run.root,
                  .base = planned.run.base,
                  .changed_paths = planned.run.changed_paths,
                  .started = session.started};
  coverage.finish_report(run);
  run.duration = std::chrono::system_clock::now() - session.started;
  publish::Reporter reporter(reports, terminal.make_sink());
  return finish_run(run, reporter, terminal);
}

} // namespace td::commands
