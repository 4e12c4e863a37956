#include "html_coverage.hpp"

#include "td/report/coverage_text.hpp"
#include "td/report/plain_text.hpp"

#include <array>

namespace td::report {

namespace {

constexpr std::size_t k_max_source_line_size = 400;
// Indexed by LineState.
constexpr std::array k_line_state_names{"unchanged", "changed", "covered", "uncovered", "unknown"};

} // namespace

nlohmann::json serialize_coverage(const CoverageReport& report) {
  using nlohmann::json;
  // Many lines have the same classes, so each list is stored once.
  std::map<std::set<std::string>, std::size_t> list_indexes;
  json class_lists = json::array();
  json files = json::array();
  for (std::size_t index = 0; index < report.diff.size() && !report.is_shard; ++index) {
    const DiffFile& file = report.diff[index];
    json lines = json::array();
    for (const DiffLine& line : file.lines) {
      const auto [list, is_new] = list_indexes.try_emplace(line.covering_classes, class_lists.size());
      if (is_new) {
        class_lists.push_back(line.covering_classes);
      }
      lines.push_back(json::array({line.number, k_line_state_names.at(static_cast<std::size_t>(line.state)),
                                   truncate_text(make_printable(line.text), k_max_source_line_size),
                                   list->second, line.branches.covered_count, line.branches.total_count}));
    }
    files.push_back({{"path", file.path}, {"lines", std::move(lines)}});
  }
  return {{"suite", describe_suite_coverage(report)},
          {"diff", describe_diff_coverage(report)},
          {"gate", describe_gate(report)},
          {"failsGate", report.fails_gate()},
          {"hasTests", report.has_test_results},
          {"unknown", describe_unknown_projects(report)},
          {"classLists", std::move(class_lists)},
          {"files", std::move(files)}};
}

} // namespace td::report
