#include "run_model.hpp"

#include "coverage_run.hpp"
#include "td/base/text.hpp"
#include "td/report/reasons.hpp"

#include <algorithm>

namespace td::commands {

namespace {

// Microsoft.Testing.Platform accepts one dash or two, and any letter case.
bool has_platform_option(const execution::Module& module, const std::string& name) {
  return std::ranges::any_of(module.platform_arguments, [&](const std::string& argument) {
    return equals_ignoring_case(argument, "--" + name) || equals_ignoring_case(argument, "-" + name);
  });
}

} // namespace

report::Run make_run(const Session& session, report::Mode mode) {
  report::Run run{.mode = mode, .root = session.suite.repository.get_root(), .started = session.started};
  const bool has_user_reports = mode != report::Mode::record; // A recording drops the user's report options.
  for (const suite::TestModule& module : session.suite.modules) {
    const execution::Module& tests = module.tests;
    run.modules.push_back(
        {.project = tests.name,
         .framework = tests.target.framework,
         .assembly = tests.target.assembly,
         .kept = tests.kept,
         .unjoinable = tests.unjoinable,
         .publishes_itself = has_user_reports && has_platform_option(tests, "publish-azdo-test-results"),
         .annotates_itself = has_user_reports && has_platform_option(tests, "report-azdo")});
  }
  return run;
}

void describe_plan(const TestPlan& plan, suite::CurrentBuild& build, report::Run& run) {
  for (std::size_t module = 0; module < plan.size(); ++module) {
    report::describe_selection(
        plan[module], run.mode, [&](DependencyId id) { return build.explain_change(module, id).text; },
        run.modules[module]);
  }
}

ExitStatus finish_run(report::Run& run, publish::Reporter& reporter, Terminal& terminal) {
  reporter.finish_run(run);
  terminal.print_lines(report::render_summary(run, terminal.get_style()));
  return get_exit_status(run);
}

} // namespace td::commands
