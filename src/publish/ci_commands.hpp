#pragma once

// Formats logging commands for Azure Pipelines and GitHub Actions. Each function returns complete lines, in
// which text from tests is escaped.

#include "logged_failures.hpp"
#include "td/publish/reporter.hpp"

#include <string>

namespace td::publish {

std::string format_azure_issues(const report::Run& run, Severity severity, LoggedFailures& logged_failures);
std::string format_azure_outputs(const report::Run& run);
// Returns the command that shows the Markdown `file` under the heading `title` in the Extensions tab.
std::string format_azure_summary_command(const fs::path& file, std::string_view title);

std::string format_github_annotations(const report::Run& run, LoggedFailures& logged_failures);
// Returns the lines to append to the file that GITHUB_OUTPUT names.
std::string format_github_outputs(const report::Run& run);

} // namespace td::publish
