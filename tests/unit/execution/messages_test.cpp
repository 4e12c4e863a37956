#include "common/imports.hpp"
#include "mtp/application_options.hpp"
#include "mtp/protocol.hpp"
#include "mtp/result_assembler.hpp"
#include "support/platform_messages.hpp"
#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/frameworks/registry.hpp"
#include "td/model/test_result.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/platform_options.hpp"
#include "vstest/messages.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::execution;
using namespace td::test_config;
using namespace std::string_literals;
using testing::k_failed_test;

TEST_CASE("a platform result is read from its numbered fields") {
  mtp::PlatformReport report;
  CHECK(mtp::read_request(k_failed_test, report) == "\0\0\0\0"s);
  const TestResult& result = report.results.at(0).result;
  CHECK(result.outcome == TestOutcome::failed);
  CHECK(result.duration == Seconds(1));
  CHECK(result.message == "wrong");
  CHECK(result.stack_trace == "at M");
  CHECK(result.standard_output == "printed");
}

TEST_CASE("a platform result with an excessive duration is clamped") {
  using namespace testing;
  mtp::PlatformReport report;
  mtp::read_request(encode_request(6, encode_fields({{3, encode_single_item_list(encode_fields(
                                                             {{3, "\1"}, {4, std::string(8, '\x7F')}}))}})),
                    report);
  CHECK(report.results.at(0).result.duration == std::chrono::years(10));
}

TEST_CASE("a truncated platform message is an error") {
  for (std::size_t size = 0; size < k_failed_test.size(); ++size) {
    mtp::PlatformReport report;
    REQUIRE_THROWS_AS(mtp::read_request(k_failed_test.substr(0, size), report), Error);
  }
}

TEST_CASE("an application that exits with 0 in mid-session has failed") {
  CHECK_FALSE(mtp::is_exit_consistent({.sessions_started = 1}, {}, {}));
  const mtp::PlatformReport complete_report{.sessions_started = 1, .sessions_ended = 1};
  CHECK(mtp::is_exit_consistent(complete_report, {}, {}));
  CHECK_FALSE(mtp::is_exit_consistent(complete_report, {.code = 2}, {}));
  CHECK(mtp::is_exit_consistent(complete_report, {.code = 2}, {.tests = {{.outcome = TestOutcome::failed}}}));
}

TEST_CASE("a filter too long for a command line goes through a response file") {
  const TemporaryDirectory directory;
  StringList classes;
  for (int index = 0; index < 5000; ++index) {
    classes.push_back("Some.Long.Namespace.my tests " + std::to_string(index));
  }
  PlatformOptions options({"--timeout", "1m"}, ".");
  options.add_option("filter-class", classes);
  const StringList arguments = mtp::make_command_line(options, directory.get_path());
  CHECK(arguments.size() == 3);
  CHECK(PlatformOptions(arguments, ".").get_values("filter-class") == classes);
}

TEST_CASE("a VSTest result is read with its timestamps, despite an unpaired surrogate") {
  vstest::ResultCollector collector(*frameworks::get_adapters().front(), "absent.dll");
  collector.read_message(
      parse_message(R"json({"MessageType": "TestExecution.StatsChange", "Payload": {"NewTestResults": [
    {"TestCase": {"FullyQualifiedName": "N.C.M", "DisplayName": "M(\ud800 \ud83d\ude00 \\ud800)"},
     "Outcome": 2, "StartTime": "1970-01-02T01:00:00.5-01:00", "Duration": "1.00:01:00.25",
     "Messages": [{"Category": "StdErrMsgs", "Text": "bad"}]}]}})json"));
  const TestResult& result = collector.get_result().tests.at(0);
  CHECK(result.class_name == "N.C");
  CHECK(result.display_name == "M(\\ud800 \xF0\x9F\x98\x80 \\ud800)");
  CHECK(result.outcome == TestOutcome::failed);
  CHECK(Seconds(result.started.time_since_epoch()) == Seconds(26 * 3600 + 0.5));
  CHECK(result.duration == Seconds(24 * 3600 + 60.25));
  CHECK(result.standard_error == "bad");
  CHECK_FALSE(collector.is_complete());

  collector.read_message(parse_message(R"({"MessageType": "TestSession.Message",
                             "Payload": {"MessageLevel": 2, "Message": "N.C.M [FAIL]"}})"));
  CHECK(collector.get_host_failure().empty());
  collector.read_message(parse_message(R"({"MessageType": "TestExecution.Completed",
                             "Payload": {"TestRunCompleteArgs": {"IsAborted": true}}})"));
  CHECK(collector.get_host_failure() == "the test run was aborted");
}

TEST_CASE("the start time is derived from the duration if it equals the end time") {
  vstest::ResultCollector collector(*frameworks::get_adapters().front(), "absent.dll");
  collector.read_message(
      parse_message(R"({"MessageType": "TestExecution.StatsChange", "Payload": {"NewTestResults": [
    {"TestCase": {"FullyQualifiedName": "N.C.M"}, "Outcome": 1, "Duration": "00:00:04",
     "StartTime": "1970-01-01T00:00:10Z", "EndTime": "1970-01-01T00:00:10Z"}]}})"));
  CHECK(Seconds(collector.get_result().tests.at(0).started.time_since_epoch()) == Seconds(6));
}
