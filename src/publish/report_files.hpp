#pragma once

#include "diagnostic_queue.hpp"
#include "td/publish/reporter.hpp"

#include <string>

namespace td::publish {

// Creates `directory` if it does not exist, with a .gitignore file so that reports do not appear as changed
// files. Throws Error on failure.
void create_results_directory(const fs::path& directory);

// Writes the report files of `run` that `options` requests.
void write_report_files(const report::Run& run, const ReportOptions& options, DiagnosticQueue& diagnostics);

// Returns the Markdown summary of `run`, including the totals of its coverage files.
std::string render_job_summary(const report::Run& run, DiagnosticQueue& diagnostics);

} // namespace td::publish
