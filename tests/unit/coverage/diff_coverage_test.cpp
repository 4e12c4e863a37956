#include "support/sample_coverage.hpp"
#include "td/base/error.hpp"
#include "td/coverage/diff_coverage.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;

namespace {

// Returns a character for each line of `file`, by LineState.
std::string format_states(const DiffFile& file) {
  std::string states;
  for (const DiffLine& line : file.lines) {
    states += ". +-?"[static_cast<int>(line.state)];
  }
  return states;
}

} // namespace

TEST_CASE(
    "a changed line in an unknown project is neither covered nor uncovered, unless it is known to have run") {
  const TemporaryDirectory root;
  for (const char* name : {"Known.cs", "Partly.cs", "NoPdb.cs", "Test.cs"}) {
    write_file(root.get_path() / name, "\xEF\xBB\xBF"
                                       "a\r\nb\r\n// c\r\nd\r\ne\r\nf\r\ng\r\nh\r\n");
  }
  const FileCoverage file{
      "Shop", {"Cart"}, {{1, 0, true}, {2, 0, false}, {4, 0, false}}, {{1, {"CartTests"}}}};
  const SuiteCoverage suite{.files = {{"Known.cs", file}, {"Partly.cs", file}},
                            .unknown_files = {"NoPdb.cs", "Partly.cs"}};
  const std::vector<std::uint32_t> lines{1, 2, 3};
  const std::vector<DiffFile> diff = coverage::compute_diff_coverage(
      suite, {{"Known.cs", lines}, {"NoPdb.cs", lines}, {"Partly.cs", lines}, {"Test.cs", lines}},
      root.get_path());

  REQUIRE(diff.size() == 3);
  CHECK(format_states(diff[0]) == "+- ...");
  CHECK(format_states(diff[1]) == "?? ...");
  CHECK(format_states(diff[2]) == "+? ...");
  CHECK(diff[0].lines[0].text == "a");
  CHECK(diff[0].lines[0].covering_classes == std::set<std::string>{"CartTests"});
  CHECK(compute_coverage_totals(suite).lines == CoverageRatio{1, 3});
}

TEST_CASE("the gate passes only if it would pass with all unknown lines uncovered") {
  CoverageReport report = make_sample_coverage();
  const auto get_status = [&](double minimum) {
    report.min_diff_coverage = minimum;
    return report.get_gate_status();
  };
  CHECK(get_status(25) == GateStatus::passed);
  CHECK(get_status(25.1) == GateStatus::undecidable);
  CHECK(get_status(50) == GateStatus::undecidable);
  CHECK(get_status(50.1) == GateStatus::failed);
  report.diff.clear();
  CHECK(get_status(100) == GateStatus::passed);
  report.diff_error = "this clone is shallow";
  CHECK(get_status(1) == GateStatus::undecidable);
  CHECK(report.fails_gate());
  report.is_shard = true;
  CHECK(get_status(1) == GateStatus::deferred);
  CHECK_FALSE(report.fails_gate());
}

TEST_CASE("a merge has the union of the lines and of the outcomes") {
  SuiteCoverage total{
      .files = {{"a.cs", {"A", {"X"}, {{1, 0, true, "10"}, {2, 0, false, "00"}, {5, 0, false}}}}},
      .shard_indexes = {1},
      .shard_count = 2};
  CHECK_FALSE(total.has_all_shards());
  merge_suite_coverage(
      {.files = {{"a.cs", {"A", {"Y"}, {{1, 0, true, "01"}, {2, 0, true, "10 01"}, {3, 0, true}}}}},
       .shard_indexes = {2},
       .shard_count = 2},
      total);
  CHECK(total.files["a.cs"].lines ==
        std::vector<ExecutableLine>{{1, 0, true, "11"}, {2, 0, true, "10 01"}, {3, 1, true}, {5, 0, false}});
  CHECK(total.has_all_shards());
  CHECK_THROWS_AS(merge_suite_coverage({.shard_indexes = {3}, .shard_count = 3}, total), Error);
}
