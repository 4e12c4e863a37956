#pragma once

#include "td/base/files.hpp"
#include "td/base/time.hpp"

#include <string>
#include <vector>

namespace td {

// `inconclusive` is a failure. An inconclusive test that the runner does not count as failed is `skipped`.
enum class TestOutcome { passed, skipped, failed, error, timeout, inconclusive };

constexpr bool is_failure(TestOutcome outcome) {
  return outcome != TestOutcome::passed && outcome != TestOutcome::skipped;
}

struct TestResult {
  std::string class_name;   // The CLR name, as in "Shop.Outer+Inner".
  std::string method;       // The CLR name, with no arguments.
  std::string display_name; // The framework's name for it, with the arguments of a data row.
  TestOutcome outcome = TestOutcome::passed;
  Timestamp started;
  Seconds duration{};
  std::string message; // The failure message or the skip reason.
  std::string stack_trace;
  std::string standard_output;
  std::string standard_error;
  std::vector<fs::path> attachments;
  // The test failed, and the user's --ignore-exit-code keeps that failure out of the exit code.
  bool is_failure_ignored = false;
  bool was_retried = false; // This is the result of the last of several attempts.
};

// The result of running one test project for one target framework.
struct ModuleResult {
  std::vector<TestResult> tests;
  std::vector<fs::path> attachments; // Those that belong to no test, such as coverage files.
  // Not empty if the test host crashed, hung or rejected its arguments.
  std::string host_failure;
  bool timed_out = false;
  std::vector<std::string> notes; // The reasons why more tests ran than were selected.
  Timestamp started;
  Seconds duration{};
};

} // namespace td
