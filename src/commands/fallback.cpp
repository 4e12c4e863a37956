#include "fallback.hpp"

#include "coverage_run.hpp"
#include "td/report/reasons.hpp"

#include <fmt/core.h>

namespace td::commands {

namespace {

constexpr Seconds k_output_interval{0.05};

ModuleResult run_user_command(const Session& session, platform::Environment environment) {
  platform::Command command{.program = "dotnet",
                            .arguments = session.options.dotnet_arguments,
                            .directory = session.options.directory,
                            .environment = std::move(environment),
                            .may_leave_servers = true};
  command.arguments.insert(command.arguments.begin(), "test");
  ModuleResult result{.started = std::chrono::system_clock::now()};
  const Stopwatch stopwatch;
  platform::Child dotnet(command);
  std::optional<platform::ProcessExit> exit;
  // Prints complete lines, so that the terminal can mask an access token.
  for (std::string pending; !exit;) {
    exit = dotnet.wait_for(k_output_interval);
    pending += dotnet.take_output();
    if (exit && !pending.empty() && !pending.ends_with('\n')) {
      pending += '\n';
    }
    const std::size_t length = pending.rfind('\n') + 1;
    session.terminal.print_lines(pending.substr(0, length));
    pending.erase(0, length);
  }
  result.duration = stopwatch.get_elapsed();
  if (!exit->is_success()) {
    result.host_failure = exit->signal != 0 ? fmt::format("dotnet test was ended by signal {}", exit->signal)
                                            : fmt::format("dotnet test exited with code {}", exit->code);
  }
  return result;
}

} // namespace

report::Run plan_fallback(const Session& session, report::Mode mode) {
  const std::string& cause = session.suite.workspace.fallback_reason;
  const std::string entry = session.suite.to_relative_path(session.suite.workspace.entry);
  const bool is_owner = session.options.shard.contains_module(entry, {});
  return {.mode = mode,
          .root = session.suite.repository.get_root(),
          .notes = {fmt::format("Your dotnet test command runs unchanged, and no test is {}, since {}.",
                                mode == report::Mode::record ? "recorded" : "skipped", cause)},
          .modules = {{.project = entry,
                       .action = is_owner ? ModuleAction::run_unfiltered : ModuleAction::skip,
                       .reason = is_owner ? cause : report::describe_reason(reason::OtherShard())}},
          .started = session.started,
          .fallback_reason = cause};
}

ExitStatus run_fallback(const Session& session, report::Mode mode) {
  Terminal& terminal = session.terminal;
  report::Run run = plan_fallback(session, mode);
  run.mode = report::Mode::test; // Nothing is recorded or shadowed.
  terminal.print_lines(report::render_plan(run, terminal.get_style()));
  if (session.options.dry_run) {
    return ExitStatus::passed;
  }
  publish::Reporter reporter(session.options.reports, terminal.make_sink());
  reporter.start_run(run);
  report::Module& module = run.modules.front();
  if (module.action == ModuleAction::run_unfiltered) {
    module.result = run_user_command(session, reporter.get_environment());
    run.test_time = module.result->duration;
  }
  run.duration = std::chrono::system_clock::now() - session.started;
  add_unknown_coverage(session, run);
  reporter.finish_run(run);
  if (module.result && !report::has_failed(run)) {
    terminal.print_message("Passed: dotnet test exited with code 0.");
    terminal.print_lines(report::render_coverage_summary(run, terminal.get_style()));
  } else {
    terminal.print_lines(report::render_summary(run, terminal.get_style()));
  }
  return get_exit_status(run);
}

} // namespace td::commands
