#pragma once

#include "json_file.hpp"
#include "td/publish/reporter.hpp"

#include <functional>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace td::cli {

// The report options of a command line. They are applied after td.json is read, so they override it.
class ReportOverrides {
public:
  void add_options(CLI::App& command);
  // Adds only the options that apply without test results.
  void add_coverage_command_options(CLI::App& command);
  // Applies the parsed options to `options`, and resolves relative paths against `directory`.
  void apply_overrides(publish::ReportOptions& options, const fs::path& directory) const;

private:
  using Override = std::function<void(publish::ReportOptions&)>;

  std::vector<Override> m_overrides;
};

// Reads `reports`, the "reports" object of td.json, into `options`. Resolves relative paths against
// `directory`.
void read_reports(const Json& reports, const fs::path& directory, publish::ReportOptions& options);

// Throws UsageError if `command` has the form `td report --report-html *.trx`, which would overwrite the
// first input file.
void reject_input_as_output(const CLI::App& command);

} // namespace td::cli
