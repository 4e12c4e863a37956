#include "support/sample_run.hpp"
#include "td/report/junit.hpp"
#include "xpath.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::report;
using namespace td::testing;

TEST_CASE("JUnit failures are readable by both GitLab and Jenkins") {
  Run run = make_sample_run();
  ModuleResult& result = *run.modules[0].result;
  result.host_failure = "exit code 134";
  result.tests[1].standard_output = "[[ATTACHMENT|secrets.txt]]";
  result.tests[1].attachments = {"/repo/TestResults/shot.png"};
  const std::string xml = render_junit(run);
  CHECK(evaluate_xpath(xml, "concat(count(//testsuite), //testsuite/@tests, //testsuite/@failures, "
                            "//testsuite/@errors, //testsuite/@skipped)") == "14111");
  CHECK(evaluate_xpath(
            xml, "string(//testcase[@classname='Shop.CartTests'][@name='Adds(count: 2)']/@time)") == "0.250");
  CHECK(evaluate_xpath(xml, "string(//failure/@message)") == "Expected: 3\nActual: 4");
  CHECK_THAT(evaluate_xpath(xml, "string(//failure)"),
             Catch::StartsWith("Expected: 3\nActual: 4\n   at Shop.CartTests"));
  CHECK(evaluate_xpath(xml, "string(//skipped)") == "not yet");
  CHECK(evaluate_xpath(xml, "string(//system-out)") ==
        "[ [ATTACHMENT|secrets.txt]]\n[[ATTACHMENT|TestResults/shot.png]]");
}

TEST_CASE("JUnit names are unique across rows and frameworks") {
  Run run = make_sample_run();
  run.modules[0].result->tests = {make_result("A", "Row"), make_result("A", "Row (2)"),
                                  make_result("A", "Row"), make_result("A", "Row (3)")};
  CHECK(evaluate_xpath(render_junit(run), "//testcase/@name") ==
        "name=\"Row\"\n name=\"Row (2)\"\n name=\"Row (3)\"\n name=\"Row (3) (2)\"");
  run.modules[1].project = run.modules[0].project;
  run.modules[1].framework = "net8.0";
  CHECK(evaluate_xpath(render_junit(run), "string(//testcase/@name)") == "Row [net10.0]");
}

TEST_CASE("an empty selection has one skipped JUnit case, which Jenkins needs") {
  CHECK(evaluate_xpath(render_junit(make_empty_run()),
                       "concat(count(//testcase), count(//skipped), //testcase/@name)") ==
        "11No tests to run");
}

TEST_CASE("arbitrary text produces well-formed JUnit") {
  std::mt19937 random(Catch::rngSeed());
  Run run = make_sample_run();
  for (int count = 0; count < 1000; ++count) {
    run.modules[0].result->tests.push_back(make_result(make_fuzz_text(random), make_fuzz_text(random),
                                                       TestOutcome::failed, make_fuzz_text(random)));
  }
  CHECK(evaluate_xpath(render_junit(run), "count(//testcase)") == "1003");
}
