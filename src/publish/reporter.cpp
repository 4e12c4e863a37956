#include "td/publish/reporter.hpp"

#include "azure_build.hpp"
#include "ci_commands.hpp"
#include "diagnostic_queue.hpp"
#include "live_publisher.hpp"
#include "report_files.hpp"
#include "result_collector.hpp"
#include "td/base/error.hpp"
#include "td/platform/host_info.hpp"
#include "td/report/interruption.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

namespace td::publish {

namespace {

constexpr std::uintmax_t k_max_step_summary_size = std::uintmax_t{1} << 20U; // GitHub's limit for one step.

void append_to_file(const fs::path& path, const std::string& text) {
  std::ofstream stream(path, std::ios::binary | std::ios::app);
  stream << text;
  stream.close();
  if (!stream) {
    throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

bool has_interrupt_signal() {
  try {
    platform::throw_if_interrupted();
    return false;
  } catch (const Interrupted&) {
    return true;
  }
}

} // namespace

struct Reporter::State {
  ReportOptions options;
  VariableLookup variables;
  DiagnosticQueue diagnostics;
  bool has_started = false;
  bool has_reported = false;
  ResultCollector collector;
  LoggedFailures logged_failures;
  // Declared last, because it writes to `diagnostics` until it is destroyed.
  std::unique_ptr<LivePublisher> live_publisher;

  State(ReportOptions report_options, Sink sink, VariableLookup lookup)
      : options(std::move(report_options)), variables(std::move(lookup)),
        diagnostics(std::move(sink), TokenMasker(variables)) {}

  std::optional<fs::path> get_path_variable(const std::string& variable) const {
    const std::string value = variables(variable).value_or("");
    return value.empty() ? std::nullopt : std::optional<fs::path>(value);
  }

  // Writes the report files, and the commands and outputs for the CI system.
  void write_reports(const report::Run& run) {
    if (options.on_report) {
      options.on_report();
    }
    write_report_files(run, options, diagnostics);
    if (is_variable_true(variables, "TF_BUILD")) {
      report_to_azure(run);
    }
    if (options.github && is_variable_true(variables, "GITHUB_ACTIONS")) {
      report_to_github(run);
    }
  }

  void report_interrupted_run() {
    // Ctrl-C also terminates the reader in `td test | tee log`.
    platform::ignore_broken_pipes();
    report::Run run = collector.take_run();
    run.duration = std::chrono::system_clock::now() - run.started;
    add_interruption(run);
    diagnostics.get_masker().mask_run(run);
    write_reports(run);
  }

  void report_to_azure(const report::Run& run) {
    if (options.azdo) {
      diagnostics.try_step("log failures for Azure DevOps", [&] {
        diagnostics.print_lines(format_azure_issues(run, options.azdo_severity, logged_failures));
      });
    }
    if (options.azdo_summary) {
      diagnostics.try_step("upload the summary to Azure DevOps", [&] { upload_summary(run); });
    }
    diagnostics.print_lines(format_azure_outputs(run));
  }

  // The agent reads the file after td has ended. It identifies a step's attachments by their titles, so the
  // summaries of one job are numbered.
  void upload_summary(const report::Run& run) {
    const std::optional<fs::path> agent_directory = get_path_variable("AGENT_TEMPDIRECTORY");
    if (!agent_directory) {
      create_results_directory(options.results_directory);
    }
    const fs::path parent_directory = agent_directory.value_or(options.results_directory) / "td-summaries";
    fs::create_directories(parent_directory);
    std::size_t summary_number = 1;
    while (!fs::create_directory(parent_directory / std::to_string(summary_number))) {
      ++summary_number;
    }
    const fs::path file = parent_directory / std::to_string(summary_number) / "summary.md";
    write_file(file, render_job_summary(run, diagnostics));

    std::string title = summary_number == 1 ? "Test results" : fmt::format("Test results {}", summary_number);
    // "Job" is the display name of the implicit job of a pipeline that has only steps.
    if (const std::string job_name = variables("SYSTEM_JOBDISPLAYNAME").value_or("");
        !job_name.empty() && job_name != "Job") {
      title += fmt::format(" ({})", job_name);
    }
    diagnostics.print_lines(format_azure_summary_command(file, title));
  }

  void report_to_github(const report::Run& run) {
    diagnostics.try_step("annotate failures for GitHub",
                         [&] { diagnostics.print_lines(format_github_annotations(run, logged_failures)); });
    if (const std::optional<fs::path> file = get_path_variable("GITHUB_STEP_SUMMARY")) {
      diagnostics.try_step("write the step summary",
                           [&] { append_step_summary(*file, render_job_summary(run, diagnostics)); });
    }
    if (const std::optional<fs::path> file = get_path_variable("GITHUB_OUTPUT")) {
      diagnostics.try_step("set the step's outputs",
                           [&] { append_to_file(*file, format_github_outputs(run)); });
    }
  }

  static void append_step_summary(const fs::path& file, const std::string& summary) {
    if ((fs::exists(file) ? fs::file_size(file) : 0) + summary.size() >= k_max_step_summary_size) {
      throw Error("GITHUB_STEP_SUMMARY would exceed the limit of 1 MiB, and GitHub would discard all of it");
    }
    append_to_file(file, "\n" + summary);
  }
};

Reporter::Reporter(ReportOptions options, Sink sink, VariableLookup variables)
    : m_state(std::make_unique<State>(std::move(options), std::move(sink), std::move(variables))) {}

Reporter::~Reporter() {
  // The reports are written before the Azure DevOps test run is aborted, because that can take seconds and
  // SIGKILL may follow.
  if (!m_state->has_reported && has_interrupt_signal()) {
    try {
      m_state->report_interrupted_run();
    } catch (const std::exception& error) {
      m_state->diagnostics.add_warning(fmt::format("cannot report the interrupted run: {}", error.what()));
    }
  }
  m_state->live_publisher.reset();
  m_state->diagnostics.flush_messages();
}

void Reporter::start_run(const report::Run& run) {
  State& state = *m_state;
  if (std::exchange(state.has_started, true)) {
    return;
  }
  if (!state.has_reported) {
    state.collector.set_plan(run);
  }
  const ReportOptions& options = state.options;
  if (!is_variable_true(state.variables, "TF_BUILD")) {
    if (options.azdo || options.azdo_summary || options.azdo_publish) {
      state.diagnostics.add_detail("nothing is reported to Azure DevOps, because TF_BUILD is not true");
    }
  } else if (options.azdo_publish) {
    state.diagnostics.try_step("publish to Azure DevOps", [&] {
      state.live_publisher =
          std::make_unique<LivePublisher>(read_azure_build(state.variables), options, run, state.diagnostics);
    });
  }
  state.diagnostics.flush_messages();
}

platform::Environment Reporter::get_environment() const {
  return m_state->live_publisher ? m_state->live_publisher->get_environment() : platform::Environment();
}

void Reporter::add_result(std::size_t module_index, const TestResult& result) {
  m_state->collector.add_result(module_index, result);
  if (m_state->live_publisher) {
    m_state->live_publisher->add_result(module_index, result);
  }
}

void Reporter::scan_output(std::string_view lines) {
  m_state->logged_failures.scan_output(lines);
}

void Reporter::begin_rerun(std::size_t module_index) {
  m_state->collector.begin_rerun(module_index);
  if (m_state->live_publisher) {
    m_state->live_publisher->begin_rerun(module_index);
  }
}

void Reporter::finish_run(report::Run& run) {
  State& state = *m_state;
  state.diagnostics.get_masker().mask_run(run);
  state.has_reported = true;
  state.collector.take_run(); // Frees the copies of the results.
  start_run(run);
  state.write_reports(run);
  if (state.live_publisher) {
    state.diagnostics.flush_messages();
    state.live_publisher->finish_run(run);
    state.live_publisher.reset();
  }
  state.diagnostics.flush_messages();
}

} // namespace td::publish
