#pragma once

// Describes a CoverageReport in the same way for all report formats.

#include "td/report/model.hpp"

namespace td::report {

// Returns true if the command of `run` only reports coverage, so that its reports omit the test results.
inline bool is_coverage_only(const Run& run) {
  return run.coverage && !run.coverage->has_test_results;
}

// Returns text such as "66.6", which is rounded down, or an empty string if the total of `ratio` is 0.
std::string format_percent_value(CoverageRatio ratio);
// Returns text such as "66.6% (2 of 3)", or an empty string if the total of `ratio` is 0.
std::string format_percentage(CoverageRatio ratio);

// Returns a message with the totals of the suite.
std::string describe_suite_coverage(const CoverageReport& report);
// Returns a message with the coverage of the changed lines.
std::string describe_diff_coverage(const CoverageReport& report);
// Returns a message with the decision of the gate, or an empty string if there is no gate.
std::string describe_gate(const CoverageReport& report);
// Returns "PROJECT: REASON" for each project whose coverage is unknown.
std::vector<std::string> describe_unknown_projects(const CoverageReport& report);

// Consecutive changed lines, of which none is covered, and the first and the last are uncovered.
struct UncoveredRange {
  std::string path;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
};

std::vector<UncoveredRange> find_uncovered_ranges(const CoverageReport& report);
// Returns text such as "src/Cart.cs:41-43, 50" for each file with uncovered changed lines.
std::vector<std::string> describe_uncovered_lines(const CoverageReport& report);

} // namespace td::report
