#pragma once

#include "support/sample_run.hpp"
#include "td/publish/reporter.hpp"

namespace td::testing {

using Lines = std::vector<std::string>;

// A step of a CI job: its variables, its results directory, and the output of its Reporters.
struct Job {
  platform::Environment variables;
  TemporaryDirectory directory;
  publish::ReportOptions options{
      .results_directory = directory.get_path() / "TestResults",
      .retry_policy = {.batch_interval = Seconds(0.01), .initial_retry_delay = Seconds(0.01)}};
  std::string warnings;
  std::string details;
  std::string printed;

  std::unique_ptr<publish::Reporter> make_reporter() {
    return std::make_unique<publish::Reporter>(
        options,
        publish::Sink{.warn = [this](const std::string& text) { warnings += text + '\n'; },
                      .detail = [this](const std::string& text) { details += text + '\n'; },
                      .print = [this](const std::string& text) { printed += text; }},
        [this](const std::string& name) {
          return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
        });
  }

  void report_run(report::Run run) { make_reporter()->finish_run(run); }

  fs::path write_input(const std::string& name, const std::string& text) const {
    write_file(directory.get_path() / name, text);
    return directory.get_path() / name;
  }

  std::string read_output(const std::string& name) const { return read_file(directory.get_path() / name); }
};

} // namespace td::testing
