#pragma once

// Counts and names test results in the same way for all report formats.

#include "td/report/model.hpp"

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace td::report {

struct Totals {
  std::size_t passed_count = 0;
  std::size_t skipped_count = 0; // Skipped by the test framework. Unselected tests have no result.
  std::size_t failed_count = 0;
  std::size_t error_count = 0;
  std::size_t timeout_count = 0;
  std::size_t inconclusive_count = 0;
  Seconds duration{}; // The sum of the test durations.

  void add_result(const TestResult& test);
  std::size_t count_failures() const {
    return failed_count + error_count + timeout_count + inconclusive_count;
  }
  std::size_t count_tests() const { return passed_count + skipped_count + count_failures(); }
};

struct Row {
  const Module* module = nullptr;
  const TestResult* test = nullptr;
  bool is_host_failure = false;
};

// The test results of a run, plus a failed result for each test host that crashed or hung. The rows point
// into `run`, which must outlive this object.
class Results {
public:
  explicit Results(const Run& run);
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  std::span<const Row> get_rows() const { return m_rows; }
  std::span<const Row> get_module_rows(std::size_t module_index) const;
  std::vector<Row> get_failures() const;

private:
  std::vector<Row> m_rows;
  std::vector<std::size_t> m_module_starts;
  std::deque<TestResult> m_host_failures;
};

struct RunAttachment {
  const Module* module = nullptr;
  fs::path path;
};

// Returns the run-level attachments of `run`, such as coverage files, without duplicates. Attachments of
// individual tests are excluded.
std::vector<RunAttachment> list_attachments(const Run& run);

Totals compute_totals(std::span<const Row> rows);
// Returns text such as "12 passed, 1 failed, 2 skipped".
std::string describe_totals(const Totals& totals);
// Returns text such as "12 tests passed", "1 test failed" or "No tests to run".
std::string format_title(const Run& run, const Totals& totals);

// Returns text such as "tests/Shop.Tests/Shop.Tests.csproj (net11.0)".
std::string format_module_label(const Module& module);
// These return the display name of `test` without and with its class name: "Adds(count: 2)" and
// "Shop.CartTests.Adds(count: 2)".
std::string_view get_short_name(const TestResult& test);
std::string get_full_name(const TestResult& test);

std::string_view get_outcome_name(TestOutcome outcome);
// Returns the message prefix that identifies `outcome` in formats that have a single failure outcome. It is
// empty except for errors, timeouts and inconclusive tests.
std::string_view get_message_prefix(TestOutcome outcome);
std::string format_message(const TestResult& test);
// Returns the prefixed message of `test`, followed by its stack trace.
std::string format_failure(const TestResult& test);

} // namespace td::report
