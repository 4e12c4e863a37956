#include "common/imports.hpp"
#include "mtp/protocol.hpp"
#include "mtp/retries.hpp"
#include "support/platform_messages.hpp"
#include "td/model/test_result.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>
#include <utility>

using namespace td;
using namespace td::execution;
using namespace std::string_literals;

namespace {

mtp::PlatformResult make_result(const std::string& uid, const std::string& display_name, TestOutcome outcome,
                                int session) {
  return {uid, {.display_name = display_name, .outcome = outcome}, session};
}

StringList format_results(const std::vector<mtp::PlatformResult>& results) {
  StringList lines;
  for (const mtp::PlatformResult& reported : results) {
    lines.push_back(reported.result.display_name +
                    (is_failure(reported.result.outcome) ? " failed" : " passed"));
  }
  std::ranges::sort(lines);
  return lines;
}

} // namespace

TEST_CASE("a superseded attempt of an in-process retry is dropped") {
  using namespace testing;
  mtp::PlatformReport report;
  mtp::read_request(
      encode_request(6, encode_fields({{4, encode_single_item_list(encode_fields(
                                               {{1, "uid"}, {3, "\3"}, {12, "\1\0\0\0"s}, {13, "\1"}}))}})),
      report);
  mtp::read_request(
      encode_request(6, encode_fields({{3, encode_single_item_list(encode_fields(
                                               {{1, "uid"}, {3, "\1"}, {9, "\2\0\0\0"s}, {10, "\0"s}}))}})),
      report);
  REQUIRE(report.results.size() == 1);
  CHECK(report.results[0].result.outcome == TestOutcome::passed);
  CHECK(report.results[0].result.was_retried);
}

TEST_CASE("a pass is streamed at once, and a failure only after the last session") {
  mtp::RetryFilter filter;
  CHECK(filter.add_result(make_result("a", "A", TestOutcome::passed, 1)).has_value());
  CHECK_FALSE(filter.add_result(make_result("b", "B", TestOutcome::failed, 1)).has_value());
  CHECK(format_results(filter.take_buffered_results()) == StringList{"B failed"});
}

TEST_CASE("a passing row does not hide a failing row with the same uid") {
  CHECK(format_results(mtp::remove_superseded_results({make_result("a", "A(1)", TestOutcome::failed, 1),
                                                       make_result("a", "A(2)", TestOutcome::passed, 1)})) ==
        StringList{"A(1) failed", "A(2) passed"});
}

TEST_CASE("each row has the outcome of the last session in which its uid ran") {
  std::mt19937 random(3);
  for (int sample = 0; sample < 500; ++sample) {
    const int session_count = 1 + static_cast<int>(random() % 4);
    // A row fails in each session before its entry in this array. Three rows share each uid.
    std::array<int, 9> first_passing_sessions{};
    std::ranges::generate(first_passing_sessions,
                          [&] { return static_cast<int>(random() % 2 == 0 ? 0 : random() % 6); });
    std::vector<mtp::PlatformResult> results;
    std::map<std::size_t, mtp::PlatformResult> last_results;
    std::set<std::size_t> pending_uids{0, 1, 2};
    for (int session = 1; session <= session_count; ++session) {
      for (const std::size_t uid : std::exchange(pending_uids, {})) {
        for (std::size_t row = 3 * uid; row < 3 * uid + 3; ++row) {
          const bool is_failing = session < first_passing_sessions[row];
          last_results[row] = results.emplace_back(
              make_result(std::to_string(uid), std::to_string(row),
                          is_failing ? TestOutcome::failed : TestOutcome::passed, session));
          if (is_failing) {
            pending_uids.insert(uid);
          }
        }
      }
    }
    std::vector<mtp::PlatformResult> expected;
    expected.reserve(last_results.size());
    for (const auto& [row, result] : last_results) {
      expected.push_back(result);
    }
    REQUIRE(format_results(mtp::remove_superseded_results(results)) == format_results(expected));
  }
}
