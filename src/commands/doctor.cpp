#include "class_patterns.hpp"
#include "run_model.hpp"
#include "td/analysis/log_settings.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/commands/commands.hpp"
#include "td/planning/change_set.hpp"
#include "td/report/reasons.hpp"
#include "td/selection/recordings.hpp"
#include "td/trace_log/log_file.hpp"
#include "td/trace_log/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

namespace {

constexpr auto k_max_map_age = std::chrono::days(7);

class Checklist {
public:
  explicit Checklist(Terminal& terminal) : m_terminal(terminal) {}

  void print_success(const std::string& message) { m_terminal.print_message("ok       " + message); }
  void print_problem(const std::string& message, const std::string& remedy) {
    ++m_problem_count;
    m_terminal.print_message(fmt::format("problem  {}\n         {}", message, remedy));
  }

  std::size_t get_problem_count() const { return m_problem_count; }

private:
  Terminal& m_terminal;
  std::size_t m_problem_count = 0;
};

void check_git(const Session& session, Checklist& checklist) {
  const planning::ChangeSet changes(session.suite, session.map, session.options.base, {});
  if (changes.get_branch_changes()) {
    checklist.print_success(fmt::format(
        "git: {} from {}", format_count(changes.get_branch_changes()->size(), "path differs", "paths differ"),
        changes.get_base()));
  } else if (!changes.get_branch_error()) {
    checklist.print_problem("git: " + changes.get_warnings().front(),
                            "Install a git that can read this repository.");
  } else if (session.options.base.empty() && session.options.rules.links.empty()) {
    checklist.print_success("git: changes are compared only with the recording, since " +
                            *changes.get_branch_error());
  } else {
    checklist.print_problem(
        "git: the changes on this branch are unknown, since " + *changes.get_branch_error(),
        "Fetch the base branch and more history (git fetch --deepen=50), or name a base with --base.");
  }
}

void check_tracer(const Session& session, Checklist& checklist) {
  const platform::ProcessResult sdk =
      platform::run_process({"dotnet", {"--version"}, session.options.directory});
  if (!sdk.exit.is_success()) {
    return checklist.print_problem(fmt::format("SDK: {}", trim(sdk.output)),
                                   "Install the SDK that global.json asks for.");
  }
  checklist.print_success(fmt::format("SDK: {}", trim(sdk.output)));

  // Every SDK has MSBuild, which needs the runtime, whereas the dotnet CLI itself may be native.
  const TemporaryDirectory directory;
  const trace_log::TraceLog log(
      directory.get_path() / "log",
      analysis::make_log_settings({session.suite.repository.get_root()}, directory.get_path() / "none"), {});
  platform::run_process(
      {"dotnet", {"msbuild", "-version"}, session.options.directory, log.get_environment()});
  const std::string records = log.copy_records();
  const std::vector<trace_log::LogEntry> entries = trace_log::read_log_entries(records);
  const auto has_event = [&](trace_log::Event event) {
    return std::ranges::count(entries, event, &trace_log::LogEntry::event) > 0;
  };
  if (!has_event(trace_log::Event::profiler_attached)) {
    checklist.print_problem(
        "tracer: the runtime did not load it",
        "Unset DOTNET_EnableDiagnostics, and let programs run from td's installation directory.");
  } else if (has_event(trace_log::Event::hooks_missing)) {
    checklist.print_problem(
        "tracer: it cannot see reflection in this runtime, so any change to an assembly runs all its users",
        "Use a newer td.");
  } else {
    checklist.print_success("tracer: it loads");
  }
}

void check_module(const Session& session, const suite::TestModule& module, Checklist& checklist) {
  const std::string name = fmt::format("{} ({}): ", module.tests.name, module.tests.target.framework);
  const selection::Recording recording =
      selection::find_latest_recording(module.traces, module.configuration);
  if (const std::optional<SelectionReason> fallback_reason = module.get_fallback_reason()) {
    return checklist.print_problem(
        name + report::describe_reason(*fallback_reason),
        "All its tests always run; docs/test-configuration.md says what td can filter.");
  }
  if (recording.discovery == nullptr) {
    const selection::TraceValidator validator(session.map, module.traces, module.configuration, {});
    return checklist.print_problem(
        name + module.tests.description + "; " +
            report::describe_reason(validator.get_unrecorded_reason().value_or(reason::NoTrace())),
        "Run td record with the arguments, culture and time zone that td test gets.");
  }
  const Seconds age = std::chrono::system_clock::now() - recording.discovery->confirmed;
  const std::string state =
      fmt::format("{}{}; recorded {} ago", name, module.tests.description, format_duration(age));
  if (age > k_max_map_age) {
    checklist.print_problem(
        state,
        "Record on each push to the main branch: changes since a recording select more tests in every run.");
  } else if (!recording.is_complete) {
    checklist.print_problem(state + ", but some classes always run", "td map info names them.");
  } else {
    checklist.print_success(state);
  }
}

} // namespace

void run_doctor_command(const Options& options, Terminal& terminal) {
  Session session(options, terminal);
  Checklist checklist(terminal);
  check_git(session, checklist);
  check_tracer(session, checklist);
  session.load_map();
  if (!session.map_error) {
    checklist.print_success("map: " + session.suite.to_relative_path(session.suite.map_file));
  } else {
    checklist.print_problem("map: " + *session.map_error,
                            "Run td record, or restore the map that CI recorded.");
  }
  if (session.suite.load_projects(session.map, suite::Evaluation::cached, terminal)) {
    const report::Run run = make_run(session, report::Mode::test);
    for (const std::string& note : check_class_patterns(session, run).value_or(std::vector<std::string>())) {
      checklist.print_problem(note,
                              "Write the full name of the class with its namespace, or remove the pattern.");
    }
  } else {
    checklist.print_problem(
        "projects: " + session.suite.workspace.fallback_reason,
        "td test and td record run your dotnet test command unchanged. For selection, name a solution "
        "or solution filter after -- that has only standard test projects.");
  }
  for (const suite::TestModule& module : session.suite.modules) {
    check_module(session, module, checklist);
  }
  if (checklist.get_problem_count() > 0) {
    throw Error(format_count(checklist.get_problem_count(), "problem", "problems") + " found");
  }
}

} // namespace td::commands
