#include "td/model/line_coverage.hpp"

#include "td/base/error.hpp"

#include <algorithm>
#include <tuple>

namespace td {

namespace {

void merge_outcomes(const ExecutableLine& line, ExecutableLine& total) {
  const bool has_same_branches = std::ranges::equal(
      line.outcomes, total.outcomes, [](char left, char right) { return (left == ' ') == (right == ' '); });
  if (has_same_branches) {
    std::ranges::transform(line.outcomes, total.outcomes, total.outcomes.begin(),
                           [](char left, char right) { return std::max(left, right); });
    return;
  }
  const auto get_rank = [](const ExecutableLine& candidate) {
    return std::tuple(candidate.count_branches().covered_count, candidate.outcomes.size(),
                      candidate.outcomes);
  };
  if (get_rank(line) > get_rank(total)) {
    total.outcomes = line.outcomes;
  }
}

} // namespace

CoverageRatio ExecutableLine::count_branches() const {
  CoverageRatio ratio;
  for (const char outcome : outcomes) {
    ratio += {outcome == '1' ? 1U : 0U, outcome == ' ' ? 0U : 1U};
  }
  return ratio;
}

std::uint32_t FileCoverage::add_type_name(const std::string& type_name) {
  const auto index =
      static_cast<std::uint32_t>(std::ranges::find(type_names, type_name) - type_names.begin());
  if (index == type_names.size()) {
    type_names.push_back(type_name);
  }
  return index;
}

void add_line_totals(const ExecutableLine& line, CoverageTotals& totals) {
  totals.lines += {line.is_covered ? 1U : 0U, 1};
  totals.branches += line.count_branches();
}

CoverageTotals compute_coverage_totals(const SuiteCoverage& suite) {
  CoverageTotals totals;
  for (const auto& [path, file] : suite.files) {
    if (!suite.unknown_files.contains(path)) {
      std::ranges::for_each(file.lines, [&](const ExecutableLine& line) { add_line_totals(line, totals); });
    }
  }
  return totals;
}

void merge_file_coverage(FileCoverage file, FileCoverage& total) {
  if (total.lines.empty()) {
    total = std::move(file);
    return;
  }
  std::vector<ExecutableLine> merged;
  auto existing = total.lines.begin();
  for (ExecutableLine& line : file.lines) {
    for (; existing != total.lines.end() && existing->number <= line.number; ++existing) {
      merged.push_back(std::move(*existing));
    }
    if (!merged.empty() && merged.back().number == line.number) {
      merged.back().is_covered = merged.back().is_covered || line.is_covered;
      merge_outcomes(line, merged.back());
    } else {
      line.type_index = total.add_type_name(file.type_names[line.type_index]);
      merged.push_back(std::move(line));
    }
  }
  std::move(existing, total.lines.end(), std::back_inserter(merged));
  total.lines = std::move(merged);
  for (auto& [number, classes] : file.covering_classes) {
    total.covering_classes[number].merge(classes);
  }
}

void merge_suite_coverage(SuiteCoverage suite, SuiteCoverage& total) {
  if (suite.shard_count != 0 && total.shard_count != 0 && suite.shard_count != total.shard_count) {
    throw Error("it is from a run with " + std::to_string(suite.shard_count) +
                " shards, and another file from one with " + std::to_string(total.shard_count));
  }
  total.shard_count = std::max(total.shard_count, suite.shard_count);
  total.shard_indexes.merge(suite.shard_indexes);
  total.unknown_projects.merge(suite.unknown_projects);
  total.unknown_files.merge(suite.unknown_files);
  for (auto& [path, file] : suite.files) {
    merge_file_coverage(std::move(file), total.files[path]);
  }
}

std::size_t DiffFile::count_lines(LineState state) const {
  return static_cast<std::size_t>(std::ranges::count(lines, state, &DiffLine::state));
}

std::size_t CoverageReport::count_changed_lines(LineState state) const {
  std::size_t count = 0;
  for (const DiffFile& file : diff) {
    count += file.count_lines(state);
  }
  return count;
}

CoverageRatio CoverageReport::get_diff_ratio() const {
  const std::size_t covered_count = count_changed_lines(LineState::covered);
  return {covered_count, covered_count + count_changed_lines(LineState::uncovered)};
}

GateStatus CoverageReport::get_gate_status() const {
  if (!min_diff_coverage) {
    return GateStatus::disabled;
  }
  if (is_shard) {
    return GateStatus::deferred;
  }
  if (!diff_error.empty()) {
    return GateStatus::undecidable;
  }
  const CoverageRatio ratio = get_diff_ratio();
  const std::size_t unknown_count = count_changed_lines(LineState::unknown);
  const auto reaches_minimum = [&](std::uint64_t covered_count) {
    constexpr double k_rounding_error = 1e-9;
    return 100 * static_cast<double>(covered_count) >=
           (*min_diff_coverage - k_rounding_error) * static_cast<double>(ratio.total_count + unknown_count);
  };
  if (reaches_minimum(ratio.covered_count)) {
    return GateStatus::passed;
  }
  return reaches_minimum(ratio.covered_count + unknown_count) ? GateStatus::undecidable : GateStatus::failed;
}

} // namespace td
