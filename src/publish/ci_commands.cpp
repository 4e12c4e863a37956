// The escape sequences are those that the Azure Pipelines agent (CommandStringConvertor) and the GitHub
// runner (ActionCommand) decode.

#include "ci_commands.hpp"

#include "source_line.hpp"
#include "td/base/text.hpp"
#include "td/report/coverage_text.hpp"
#include "td/report/interruption.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/priority.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::publish {

namespace {

constexpr std::size_t k_max_message_size = 4000; // GitHub truncates at 4096 characters.
constexpr std::size_t k_max_title_size = 250;
constexpr std::size_t k_max_annotation_count = 10; // GitHub's limit for each severity and step.

// Percent-encodes the line breaks and `special_characters` in `text`. "%" becomes `percent_escape`, which
// differs between the two CI systems.
std::string escape_characters(std::string_view text, std::string_view percent_escape,
                              std::string_view special_characters) {
  std::string result;
  for (const char byte : text) {
    if (byte == '%') {
      result += percent_escape;
    } else if (byte == '\n' || byte == '\r' || special_characters.find(byte) != std::string_view::npos) {
      result += fmt::format("%{:02X}", static_cast<int>(byte));
    } else {
      result += byte;
    }
  }
  return result;
}

std::string escape_azure_data(std::string_view text) {
  return escape_characters(text, "%AZP25", "");
}

std::string escape_azure_property(std::string_view text) {
  return escape_characters(text, "%AZP25", ";]");
}

std::string escape_github_data(std::string_view text) {
  return escape_characters(text, "%25", "");
}

std::string escape_github_property(std::string_view text) {
  return escape_characters(text, "%25", ":,");
}

// Returns the message for the failure `row`. Commands in it are escaped, because both CI systems print the
// decoded message to the log.
std::string format_failure_message(const report::Row& row) {
  return report::truncate_text(
      report::escape_commands(fmt::format("{} failed in {}\n{}", report::get_full_name(*row.test),
                                          format_module_label(*row.module),
                                          trim(report::format_failure(*row.test)))),
      k_max_message_size);
}

std::vector<std::pair<std::string, std::string>> compute_outputs(const report::Run& run) {
  const report::Totals totals = compute_totals(report::Results(run).get_rows());
  const report::SelectionSummary selection = summarize_selection(run);
  const auto format_boolean = [](bool value) { return value ? "true" : "false"; };
  const CoverageTotals coverage =
      run.coverage ? compute_coverage_totals(run.coverage->suite) : CoverageTotals();
  const bool has_all_shards = run.coverage && !run.coverage->is_shard;
  return {
      {"total", std::to_string(totals.count_tests())},
      {"passed", std::to_string(totals.passed_count)},
      {"failed", std::to_string(totals.count_failures())},
      {"skipped", std::to_string(totals.skipped_count)},
      {"classes_selected", std::to_string(selection.selected_class_count)},
      {"classes_left_out", std::to_string(selection.unselected_class_count)},
      {"partial", format_boolean(is_partial(run) || is_interrupted(run))},
      {"empty", format_boolean(totals.count_tests() == 0)},
      {"interrupted", format_boolean(is_interrupted(run))},
      {"classes_deferred", std::to_string(selection.deferred_class_count)},
      {"changes_exercised", std::to_string(report::get_exercised_percentage(run))},
      {"line_coverage", report::format_percent_value(coverage.lines)},
      {"branch_coverage", report::format_percent_value(coverage.branches)},
      {"diff_coverage", has_all_shards ? report::format_percent_value(run.coverage->get_diff_ratio()) : ""},
      {"coverage_complete", format_boolean(has_all_shards && run.coverage->suite.unknown_projects.empty())}};
}

struct CoverageAnnotation {
  bool is_error = false;
  std::string message;
  report::UncoveredRange range; // Its path is empty for a message about the run.
};

// Returns at most k_max_annotation_count warnings, and an error if `coverage` fails its gate.
std::vector<CoverageAnnotation> list_coverage_annotations(const CoverageReport& coverage) {
  std::vector<CoverageAnnotation> annotations;
  if (const std::vector<std::string> unknown = report::describe_unknown_projects(coverage);
      !unknown.empty()) {
    annotations.push_back({.message = "Coverage is unknown for " + join(unknown, "\n")});
  }
  const std::vector<report::UncoveredRange> ranges = report::find_uncovered_ranges(coverage);
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const report::UncoveredRange& range = ranges[index];
    if (annotations.size() == k_max_annotation_count - 1 && index + 1 < ranges.size()) {
      annotations.push_back(
          {.message = fmt::format("No test covers {} more ranges of changed lines.", ranges.size() - index)});
      break;
    }
    annotations.push_back({.message = range.first_line == range.last_line
                                          ? fmt::format("No test covers changed line {}.", range.first_line)
                                          : fmt::format("No test covers changed lines {}-{}.",
                                                        range.first_line, range.last_line),
                           .range = range});
  }
  if (coverage.fails_gate()) {
    annotations.push_back(
        {true, report::describe_diff_coverage(coverage) + " " + report::describe_gate(coverage)});
  }
  for (CoverageAnnotation& annotation : annotations) {
    annotation.message =
        report::truncate_text(report::escape_commands(annotation.message), k_max_message_size);
    annotation.range.path = report::escape_commands(annotation.range.path);
  }
  return annotations;
}

std::string format_azure_location(std::string_view path, std::size_t line) {
  return fmt::format(";sourcepath={};linenumber={};columnnumber=1", escape_azure_property(path), line);
}

} // namespace

std::string format_azure_issues(const report::Run& run, Severity severity, LoggedFailures& logged_failures) {
  const report::Results results(run);
  std::string lines;
  for (const report::Row& row : results.get_failures()) {
    if (logged_failures.take_azure_issue(row)) {
      continue;
    }
    const std::optional<SourceLine> source = find_source_line(row.test->stack_trace, run.root);
    lines +=
        fmt::format("##vso[task.logissue type={}{}]{}\n", severity == Severity::error ? "error" : "warning",
                    source ? format_azure_location(source->file, source->line) : "",
                    escape_azure_data(format_failure_message(row)));
  }
  for (const auto& [is_error, message, range] :
       run.coverage ? list_coverage_annotations(*run.coverage) : std::vector<CoverageAnnotation>()) {
    lines += fmt::format("##vso[task.logissue type={}{}]{}\n",
                         is_error && severity == Severity::error ? "error" : "warning",
                         range.path.empty() ? "" : format_azure_location(range.path, range.first_line),
                         escape_azure_data(message));
  }
  return lines;
}

std::string format_azure_outputs(const report::Run& run) {
  std::string lines;
  for (const auto& [name, value] : compute_outputs(run)) {
    lines += fmt::format("##vso[task.setvariable variable={};isOutput=true]{}\n", name, value);
  }
  return lines;
}

// task.uploadsummary is the same command with the file's name as the title.
std::string format_azure_summary_command(const fs::path& file, std::string_view title) {
  // The agent fails the step if the name is not a valid file name.
  constexpr std::string_view k_invalid_characters = "/\\:*?\"<>|";
  std::string name =
      report::truncate_text(report::escape_commands(report::join_lines(title)), k_max_title_size);
  std::ranges::replace_if(
      name, [&](char character) { return k_invalid_characters.find(character) != std::string_view::npos; },
      '-');
  return fmt::format("##vso[task.addattachment type=Distributedtask.Core.Summary;name={}]{}\n",
                     escape_azure_property(name), escape_azure_data(fs::absolute(file).string()));
}

std::string format_github_annotations(const report::Run& run, LoggedFailures& logged_failures) {
  const report::Results results(run);
  std::vector<report::Row> failures = results.get_failures();
  std::erase_if(failures,
                [&](const report::Row& row) { return logged_failures.take_github_annotation(row); });
  const std::size_t shown_count =
      failures.size() > k_max_annotation_count ? k_max_annotation_count - 1 : failures.size();
  std::string lines;
  for (const report::Row& row : std::span(failures).first(shown_count)) {
    const std::optional<SourceLine> source = find_source_line(row.test->stack_trace, run.root);
    lines += fmt::format(
        "::error {}title={}::{}\n",
        source ? fmt::format("file={},line={},", escape_github_property(source->file), source->line) : "",
        escape_github_property(report::truncate_text(
            report::escape_commands(report::join_lines(report::get_full_name(*row.test))), k_max_title_size)),
        escape_github_data(format_failure_message(row)));
  }
  if (shown_count < failures.size()) {
    lines +=
        fmt::format("::error title=More failures::{} more tests failed.\n", failures.size() - shown_count);
  }
  for (const auto& [is_error, message, range] :
       run.coverage ? list_coverage_annotations(*run.coverage) : std::vector<CoverageAnnotation>()) {
    lines += fmt::format("::{} {}title=Coverage::{}\n", is_error ? "error" : "warning",
                         range.path.empty()
                             ? ""
                             : fmt::format("file={},line={},endLine={},", escape_github_property(range.path),
                                           range.first_line, range.last_line),
                         escape_github_data(message));
  }
  return lines;
}

std::string format_github_outputs(const report::Run& run) {
  std::string lines;
  for (const auto& [name, value] : compute_outputs(run)) {
    lines += fmt::format("{}={}\n", name, value);
  }
  return lines;
}

} // namespace td::publish
