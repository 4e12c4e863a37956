#include "support/sample_run.hpp"
#include "td/base/text.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"
#include "td/report/trx.hpp"
#include "xpath.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::report;
using namespace td::testing;
using Catch::Contains;

namespace {

std::string render_sample_trx(const Run& run) {
  return render_trx(run, {.machine = "agent", .user = "ci", .directory = "files", .seed = 7}).text;
}

Run parse_trx(const std::string& bytes) {
  Run merge;
  read_trx(bytes, "/results", merge);
  return merge;
}

std::string describe_trx_totals(const std::string& body) {
  const Run merge = parse_trx("<TestRun>" + body + "</TestRun>");
  return describe_totals(compute_totals(Results(merge).get_rows()));
}

} // namespace

TEST_CASE("TRX has correct counters, and message prefixes distinguish its failure outcomes") {
  Run run = make_sample_run();
  for (const TestOutcome outcome : {TestOutcome::error, TestOutcome::timeout, TestOutcome::inconclusive}) {
    run.modules[0].result->tests.push_back(make_result("Shop.CartTests", "Row", outcome, "it's <so>"));
  }
  const std::string trx = render_sample_trx(run);
  CHECK_THAT(
      trx,
      Contains(
          R"(total="6" executed="5" passed="1" failed="1" error="1" timeout="1" inconclusive="1" notExecuted="1")"));
  CHECK_THAT(trx, Contains(R"(name="ci@agent 2027-01-15 08:00:00")"));
  CHECK(evaluate_xpath(trx, "count(//UnitTestResult[@outcome='Failed'])") == "4");
  CHECK(evaluate_xpath(trx, "string(//UnitTestResult[1]/@testName)") == "Shop.CartTests.Adds(count: 2)");
  CHECK(evaluate_xpath(trx, "string(//UnitTestResult[5]//Message)") == "The test timed out: it's <so>");
  // Data rows with the same name share a definition, and each result has a definition.
  CHECK(evaluate_xpath(trx, "count(//UnitTest)") == "4");
  CHECK(evaluate_xpath(
            trx,
            "count(//UnitTestResult[@testId = //UnitTest/@id][@executionId = //TestEntry/@executionId])") ==
        "6");
  CHECK(evaluate_xpath(trx, "count(//UnitTestResult[@executionId = preceding-sibling::*/@executionId])") ==
        "0");
}

TEST_CASE("one test under two frameworks is two tests") {
  Run run = make_sample_run();
  run.modules[1] = run.modules[0];
  run.modules[1].framework = "net8.0";
  run.modules[1].assembly = "/repo/artifacts/bin/Shop.Tests/debug_net8.0/Shop.Tests.dll";
  CHECK(evaluate_xpath(render_sample_trx(run), "count(//UnitTest)") == "6");
  const Run merge = parse_trx(render_sample_trx(run));
  CHECK(format_module_label(merge.modules.at(0)) == "Shop.Tests.dll (net10.0)");
  CHECK(format_module_label(merge.modules.at(1)) == "Shop.Tests.dll (net8.0)");
}

TEST_CASE("an empty selection gives a complete, partial TRX with nothing passed") {
  const std::string trx = render_sample_trx(make_empty_run());
  CHECK(evaluate_xpath(trx, "concat(//ResultSummary/@outcome, //Counters/@total, count(//UnitTestResult))") ==
        "Completed00");
  CHECK(is_partial(parse_trx(trx)));
}

TEST_CASE("arbitrary results round-trip through TRX") {
  std::mt19937 random(Catch::rngSeed());
  Run run = make_sample_run();
  std::vector<TestResult>& tests = run.modules[0].result->tests;
  for (int count = 0; count < 1000; ++count) {
    TestResult& test = tests.emplace_back(make_result(
        "A.B", "C" + make_fuzz_text(random), static_cast<TestOutcome>(random() % 6), make_fuzz_text(random)));
    test.duration = Seconds(static_cast<double>(random() % 2'000'000'000) / 1e4);
    test.standard_output = make_fuzz_text(random);
  }
  const std::string trx = render_sample_trx(run);
  REQUIRE(evaluate_xpath(trx, "count(//UnitTestResult)") == "1003");
  const Run merge = parse_trx(trx);
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const TestResult& read = merge.modules.at(0).result->tests.at(index);
    REQUIRE(get_full_name(read) == make_printable(get_full_name(tests[index])));
    REQUIRE(read.outcome == tests[index].outcome);
    REQUIRE(read.message == make_printable(tests[index].message));
    REQUIRE(read.standard_output == make_printable(tests[index].standard_output));
    REQUIRE(read.started == tests[index].started);
    REQUIRE(read.duration.count() == Approx(tests[index].duration.count()).epsilon(1e-9));
  }
}

TEST_CASE("TRX is read with a BOM, with CRLF and as UTF-16") {
  const std::string trx = render_sample_trx(make_sample_run());
  std::string utf16 = "\xff\xfe";
  for (const char byte : trx) {
    utf16 += {byte, '\0'};
  }
  for (const std::string& bytes : {"\xef\xbb\xbf" + trx, replace_all(trx, "\n", "\r\n"), utf16}) {
    CHECK(parse_trx(bytes).modules.at(0).result->tests.at(1).message == "Expected: 3\nActual: 4");
  }
}

TEST_CASE("data rows replace their parent result, unless only the parent failed") {
  const auto describe_nested_results = [](const std::string& outcome, const std::string& row) {
    return describe_trx_totals("<Results><UnitTestResult outcome='" + outcome +
                               "'><InnerResults><UnitTestResult outcome='Passed'/>" +
                               "<UnitTestResult outcome='" + row +
                               "'/></InnerResults></UnitTestResult></Results>");
  };
  CHECK(describe_nested_results("Failed", "Failed") == "1 passed, 1 failed");
  CHECK(describe_nested_results("Passed", "Passed") == "2 passed");
  CHECK(describe_nested_results("Failed", "Passed") == "2 passed, 1 failed");
}

TEST_CASE("an unknown or missing outcome never passes") {
  CHECK(describe_trx_totals(
            "<Results><WebTestResult/><UnitTestResult outcome='Odd'/><UnitTestResult outcome='InProgress'/>"
            "<UnitTestResult outcome='Inconclusive'/></Results>") == "0 passed, 3 failed, 1 skipped");
}

TEST_CASE("an aborted test host is read as a failure, and an adapter's log of a failed test is not") {
  const auto describe_run_with_error = [](const std::string& outcome, const std::string& text) {
    return describe_trx_totals("<Results><UnitTestResult outcome='" + outcome +
                               "'/></Results><ResultSummary outcome='Failed'><RunInfos>" +
                               "<RunInfo outcome='Error'><Text>" + text +
                               "</Text></RunInfo></RunInfos></ResultSummary>");
  };
  CHECK(describe_run_with_error("Failed", "[xUnit.net 00:00:00.6] Car.Has_crashed [FAIL]") ==
        "0 passed, 1 failed");
  CHECK(describe_run_with_error("Failed", "The active test run was aborted.") == "0 passed, 2 failed");
  CHECK(describe_run_with_error("Passed", "Der Testlauf wurde abgebrochen.") == "1 passed, 1 failed");
}

TEST_CASE("files merge into one time range and one module for each assembly") {
  Run later = make_sample_run();
  later.started += std::chrono::seconds(10);
  Run merge = parse_trx(render_sample_trx(later));
  read_trx(render_sample_trx(make_sample_run()), "/results", merge);
  CHECK(merge.started == make_sample_run().started);
  CHECK(merge.duration == Seconds(15));
  REQUIRE(merge.modules.size() == 1);
  CHECK(merge.modules[0].result->tests.size() == 6);
}

TEST_CASE("a TRX file cannot name attachments outside its directory") {
  const Run merge = parse_trx(
      "<TestRun><Results><UnitTestResult executionId='e'><ResultFiles><ResultFile path='host\\a.png'/>"
      "<ResultFile path='../../../b'/><ResultFile "
      "path='/c'/></ResultFiles></UnitTestResult></Results></TestRun>");
  CHECK(merge.modules.at(0).result->tests.at(0).attachments ==
        std::vector<fs::path>{"/results/In/e/host/a.png"});
  CHECK(merge.notes.size() == 2);
}

TEST_CASE("invalid TRX is rejected with the cause") {
  CHECK_THROWS_WITH(parse_trx(""), Contains("malformed XML"));
  CHECK_THROWS_WITH(parse_trx(render_sample_trx(make_sample_run()).substr(0, 900)),
                    Contains("malformed XML at byte"));
  CHECK_THROWS_WITH(parse_trx("<testsuites/>"), Contains("its root element is <testsuites>"));
  std::string nested;
  for (int depth = 0; depth < 100; ++depth) {
    nested = "<R><InnerResults>" + nested + "</InnerResults></R>";
  }
  CHECK_THROWS_WITH(describe_trx_totals("<Results>" + nested + "</Results>"),
                    Contains("nested more than 32 deep"));
}
