#include "td/report/coverage_text.hpp"

#include "td/base/text.hpp"

#include <fmt/core.h>

namespace td::report {

std::string format_percent_value(CoverageRatio ratio) {
  if (ratio.total_count == 0) {
    return "";
  }
  const std::uint64_t per_mille = 1000 * ratio.covered_count / ratio.total_count;
  return fmt::format("{}.{}", per_mille / 10, per_mille % 10);
}

std::string format_percentage(CoverageRatio ratio) {
  return ratio.total_count == 0 ? ""
                                : fmt::format("{}% ({} of {})", format_percent_value(ratio),
                                              ratio.covered_count, ratio.total_count);
}

std::string describe_suite_coverage(const CoverageReport& report) {
  const CoverageTotals totals = compute_coverage_totals(report.suite);
  const bool has_unknown = !report.suite.unknown_projects.empty();
  if (totals.lines.total_count == 0) {
    return has_unknown ? "Coverage is unknown." : "Coverage: no line of code is included.";
  }
  return fmt::format(
      "Coverage {}{}: lines {}{}.", report.is_shard ? "without the other shards" : "of the whole suite",
      has_unknown ? ", in the known projects" : "", format_percentage(totals.lines),
      totals.branches.total_count == 0 ? "" : ", branches " + format_percentage(totals.branches));
}

std::string describe_diff_coverage(const CoverageReport& report) {
  if (!report.diff_error.empty()) {
    return fmt::format("Diff coverage is unknown: {}.", report.diff_error);
  }
  if (report.is_shard) {
    return "Diff coverage needs all shards: merge their coverage files with `td report`.";
  }
  const CoverageRatio ratio = report.get_diff_ratio();
  const std::size_t unknown_count = report.count_changed_lines(LineState::unknown);
  const std::string unknown_text =
      format_count(unknown_count, "changed line is unknown", "changed lines are unknown");
  if (ratio.total_count == 0) {
    return fmt::format("Diff coverage: {}.",
                       unknown_count == 0 ? "no executable line changed" : unknown_text);
  }
  return fmt::format("Diff coverage: changed lines {}{}.", format_percentage(ratio),
                     unknown_count == 0 ? "" : "; another " + unknown_text);
}

std::string describe_gate(const CoverageReport& report) {
  const std::string minimum = fmt::format("the minimum of {:g}%", report.min_diff_coverage.value_or(0));
  switch (report.get_gate_status()) {
  case GateStatus::passed:
    return fmt::format("Diff coverage meets {}.", minimum);
  case GateStatus::failed:
    return fmt::format("Diff coverage is below {}.", minimum);
  case GateStatus::undecidable:
    return fmt::format("The gate fails, because it is unknown whether diff coverage meets {}.", minimum);
  case GateStatus::deferred:
    return fmt::format("This shard does not check {}.", minimum);
  case GateStatus::disabled:
    break;
  }
  return "";
}

std::vector<std::string> describe_unknown_projects(const CoverageReport& report) {
  std::vector<std::string> messages;
  messages.reserve(report.suite.unknown_projects.size());
  for (const UnknownCoverage& unknown : report.suite.unknown_projects) {
    messages.push_back(fmt::format("{}: {}", unknown.project, unknown.reason));
  }
  return messages;
}

std::vector<UncoveredRange> find_uncovered_ranges(const CoverageReport& report) {
  std::vector<UncoveredRange> ranges;
  // Another shard may cover a line.
  for (std::size_t index = 0; index < report.diff.size() && !report.is_shard; ++index) {
    bool is_range_open = false;
    for (const DiffLine& line : report.diff[index].lines) {
      if (line.state == LineState::uncovered && !is_range_open) {
        ranges.push_back({report.diff[index].path, line.number});
      }
      if (line.state == LineState::uncovered) {
        ranges.back().last_line = line.number;
      }
      is_range_open =
          line.state == LineState::uncovered || (is_range_open && line.state == LineState::not_executable);
    }
  }
  return ranges;
}

std::vector<std::string> describe_uncovered_lines(const CoverageReport& report) {
  std::vector<std::string> messages;
  std::string previous_path;
  for (const UncoveredRange& range : find_uncovered_ranges(report)) {
    const std::string lines = range.first_line == range.last_line
                                  ? std::to_string(range.first_line)
                                  : fmt::format("{}-{}", range.first_line, range.last_line);
    if (range.path == previous_path) {
      messages.back() += ", " + lines;
    } else {
      messages.push_back(fmt::format("{}:{}", previous_path = range.path, lines));
    }
  }
  return messages;
}

} // namespace td::report
