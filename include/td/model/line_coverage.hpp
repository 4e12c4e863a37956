#pragma once

// The coverage of a whole test suite by source line, and of the lines that a branch changes.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td {

struct CoverageRatio {
  std::uint64_t covered_count = 0;
  std::uint64_t total_count = 0;

  CoverageRatio& operator+=(CoverageRatio other) {
    covered_count += other.covered_count;
    total_count += other.total_count;
    return *this;
  }
  bool operator==(const CoverageRatio&) const = default;
};

struct CoverageTotals {
  CoverageRatio lines;
  CoverageRatio branches;

  bool operator==(const CoverageTotals&) const = default;
};

// A line that has code.
struct ExecutableLine {
  std::uint32_t number = 0;
  std::uint32_t type_index = 0; // An index into FileCoverage::type_names.
  bool is_covered = false;
  // For each conditional branch, '1' or '0' for each outcome that was or was not taken. A space separates the
  // branches.
  std::string outcomes;

  CoverageRatio count_branches() const;
  bool operator==(const ExecutableLine&) const = default;
};

struct FileCoverage {
  std::string assembly_name;
  std::vector<std::string> type_names; // Top-level types.
  std::vector<ExecutableLine> lines;   // Ascending, and each once.
  // Descriptions of the test classes that cover each changed line.
  std::map<std::uint32_t, std::set<std::string>> covering_classes;

  // Returns the index of `type_name` in `type_names`, and appends it if it is missing.
  std::uint32_t add_type_name(const std::string& type_name);
};

// Why the coverage of a project is unknown.
struct UnknownCoverage {
  std::string project;
  std::string reason;

  auto operator<=>(const UnknownCoverage&) const = default;
};

struct SuiteCoverage {
  std::map<std::string, FileCoverage> files; // By path, relative to the repository root.
  std::set<UnknownCoverage> unknown_projects;
  // The source files of those projects, which count in no total. If one is in `files` too, its covered lines
  // did run, and the others may have.
  std::set<std::string> unknown_files;
  // The 1-based indexes of the shards whose classes are included. Empty if the run had no shards.
  std::set<std::size_t> shard_indexes;
  std::size_t shard_count = 0;

  bool has_all_shards() const { return shard_indexes.size() == shard_count; }
};

void add_line_totals(const ExecutableLine& line, CoverageTotals& totals);
// Returns the totals of the files of `suite` whose coverage is known.
CoverageTotals compute_coverage_totals(const SuiteCoverage& suite);

// Adds `file`, which is another measurement of the same source file, to `total`. If their branches on a line
// differ, as between target frameworks, the line keeps those with more outcomes taken.
void merge_file_coverage(FileCoverage file, FileCoverage& total);
// Adds `suite` to `total`. Throws Error if they are from runs with different numbers of shards.
void merge_suite_coverage(SuiteCoverage suite, SuiteCoverage& total);

enum class LineState : std::uint8_t {
  unchanged, // The line is only shown as context.
  not_executable,
  covered,
  uncovered,
  unknown,
};

struct DiffLine {
  std::uint32_t number = 0;
  LineState state{};
  std::string text;
  CoverageRatio branches;
  std::set<std::string> covering_classes;
};

struct DiffFile {
  std::string path;
  std::vector<DiffLine> lines; // The changed lines and their context, ascending.

  std::size_t count_lines(LineState state) const;
};

enum class GateStatus : std::uint8_t {
  disabled,
  passed,
  failed,
  undecidable, // The result depends on unknown lines. This fails the run too.
  deferred,    // The run is one shard, so only the merge of all shards can decide.
};

struct CoverageReport {
  SuiteCoverage suite;
  std::vector<DiffFile> diff;
  std::string diff_error;                  // If not empty, why the changed lines are unknown.
  std::optional<double> min_diff_coverage; // A percentage.
  bool is_shard = false;                   // The report comes from a run of one of several shards.
  bool has_test_results = true;            // False if the command only reports coverage.

  std::size_t count_changed_lines(LineState state) const;
  // Returns the covered changed lines among those that are covered or uncovered.
  CoverageRatio get_diff_ratio() const;
  GateStatus get_gate_status() const;
  bool fails_gate() const {
    return get_gate_status() == GateStatus::failed || get_gate_status() == GateStatus::undecidable;
  }
};

} // namespace td
