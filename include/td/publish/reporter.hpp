#pragma once

#include "td/platform/process.hpp"
#include "td/report/model.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace td::publish {

enum class Severity { error, warning };

// The delays and timeouts of publishing to Azure DevOps.
struct RetryPolicy {
  Seconds batch_interval{2};
  Seconds initial_retry_delay{0.5}; // Doubles with each attempt.
  Seconds request_timeout{60};      // Throttling can delay a response by 30 s.
  Seconds upload_timeout{300};
  Seconds peer_timeout{900}; // For the other td processes that share the test run.
};

struct ReportOptions {
  // An empty path selects the default file name in `results_directory`. "{timestamp}" in a path is replaced
  // by the current time.
  std::optional<fs::path> trx;
  std::optional<fs::path> junit;
  std::optional<fs::path> html;
  std::optional<fs::path> summary;
  std::optional<fs::path> coverage; // LCOV if report::is_lcov_path, and otherwise Cobertura.

  std::optional<double> min_diff_coverage;      // A percentage.
  std::vector<std::string> coverage_exclusions; // Patterns for paths relative to the repository root.

  // These options take effect only on the corresponding CI system.
  bool azdo = false; // Logs each failure as an issue.
  Severity azdo_severity = Severity::error;
  bool azdo_summary = false;
  bool azdo_publish = false;
  bool github = true; // Writes annotations, the step summary and outputs.

  fs::path results_directory = "TestResults";
  std::uintmax_t max_attachment_size = std::uintmax_t{16} << 20U; // In bytes.
  RetryPolicy retry_policy;
  // If set, called when a Reporter begins to write its reports, for a finished or an interrupted run.
  std::function<void()> on_report;

  bool needs_coverage() const { return coverage || min_diff_coverage; }
};

// Output callbacks. They are called only on the thread that calls start_run or finish_run, or destroys the
// Reporter.
struct Sink {
  std::function<void(const std::string& message)> warn;   // Receives escaped text without a newline.
  std::function<void(const std::string& message)> detail; // The same, for verbose output.
  // Must write `lines` to standard output unchanged, because they contain commands for the CI system.
  std::function<void(const std::string& lines)> print;
};

using VariableLookup = std::function<std::optional<std::string>(const std::string& name)>;

// Returns `text` with the value of SYSTEM_ACCESSTOKEN in `variables` replaced by "***".
std::string mask_token(std::string_view text, const VariableLookup& variables = platform::get_variable);

// Writes and publishes the reports of one run. A reporting failure becomes a warning: Interrupted is the only
// td exception that propagates. Destroying a Reporter before finish_run aborts the Azure DevOps test run. If
// td has received an interrupt signal, the destructor also reports the results so far as an interrupted run.
class Reporter {
public:
  Reporter(ReportOptions options, Sink sink, VariableLookup variables = platform::get_variable);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter();

  // Must be called before the tests run, after the order of `run.modules` is final.
  void start_run(const report::Run& run);
  // Returns the environment variables that make Microsoft's extension publish to td's test run.
  platform::Environment get_environment() const;
  // Adds the `result` of a finished test. `module_index` is an index into `run.modules`. Thread-safe and
  // non-blocking.
  void add_result(std::size_t module_index, const TestResult& result);
  // Scans `lines`, which are complete lines of dotnet's output, so that failures that the user's extensions
  // have logged are not logged again. Not thread-safe.
  void scan_output(std::string_view lines);
  // Must be called before the module at `module_index` runs again. Its next results replace earlier results
  // with the same name.
  void begin_rerun(std::size_t module_index);
  // Writes the reports. `run` is authoritative: results that add_result did not receive are published now.
  // Masks the access token in `run` itself, so that truncating its text later cannot expose part of the
  // token.
  void finish_run(report::Run& run);

private:
  struct State;
  std::unique_ptr<State> m_state;
};

} // namespace td::publish
