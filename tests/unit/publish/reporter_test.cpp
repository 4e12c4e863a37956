#include "job.hpp"
#include "td/base/text.hpp"
#include "td/report/trx.hpp"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

struct Step : Job {
  report::Run run = make_sample_run();
  ModuleResult& result = *run.modules[0].result;
  TestResult& failure = result.tests[1];

  Step() { run.root = directory.get_path(); }

  void request_all_reports() { options.trx = options.junit = options.html = options.summary = fs::path(); }

  void set_github_variables() {
    variables = {{"GITHUB_ACTIONS", "true"},
                 {"GITHUB_STEP_SUMMARY", write_input("summary", "earlier")},
                 {"GITHUB_OUTPUT", write_input("output", "a=b\n")}};
  }

  Lines read_reports() const {
    Lines texts;
    for (const fs::directory_entry& entry : fs::directory_iterator(options.results_directory)) {
      if (entry.path().filename().string().starts_with("td-results-")) {
        texts.push_back(read_file(entry.path()));
      }
    }
    return texts;
  }
};

} // namespace

TEST_CASE_METHOD(Step, "with no option and no CI system, nothing is written or printed") {
  report_run(run);
  CHECK(fs::is_empty(directory.get_path()));
  CHECK_THAT(printed + warnings + details, Catch::Equals(""));
}

TEST_CASE_METHOD(Step, "default names never collide, and git ignores the directory that td created") {
  request_all_reports();
  report_run(run);
  report_run(run);
  CHECK(read_reports().size() == 8);
  CHECK(read_output("TestResults/.gitignore") == "*\n");
  CHECK_THAT(printed, Contains("TRX report: " + (options.results_directory / "td-results-2").string()));
}

TEST_CASE_METHOD(Step, "a crashed host is a failed entry in every report") {
  request_all_reports();
  result = {.host_failure = "exit code 134"};
  report_run(run);
  REQUIRE(read_reports().size() == 4);
  for (const std::string& text : read_reports()) {
    CHECK_THAT(text, Contains("Test host (net10.0)") && Contains("exit code 134"));
  }
}

TEST_CASE_METHOD(Step, "the token is masked in all reports and logs") {
  const std::string token = "eyJ0eXAi_OiJKV1Qi.LCJhbGci";
  request_all_reports();
  options.azdo = true;
  variables = {{"TF_BUILD", "True"}, {"SYSTEM_ACCESSTOKEN", token}};
  failure.display_name = failure.message = failure.standard_output = run.modules[0].kept[0] = "is " + token;
  report_run(run);
  REQUIRE(read_reports().size() == 4);
  CHECK_THAT(join(read_reports(), "") + printed, Contains("is ***") && !Contains("eyJ0eXAi"));
}

TEST_CASE_METHOD(Step, "a report that cannot be written is a warning, and the others are written") {
  options.trx = write_input("file", "") / "out.trx";
  options.junit = directory.get_path() / "new directory/é.xml";
  report_run(run);
  CHECK_THAT(warnings, Contains("cannot write the TRX report: cannot write ") && Contains("Not a directory"));
  CHECK_THAT(read_output("new directory/é.xml"), Contains("<testcase"));
}

TEST_CASE_METHOD(Step, "the TRX report references its attachments, including those with the same name") {
  failure.attachments = {write_input("a/shot.png", "A"), write_input("b/shot.png", "B")};
  result.attachments = {write_input("c/coverage.cobertura.xml", "C"),
                        write_input("d/coverage.cobertura.xml", "D")};
  options.trx = directory.get_path() / "out/all.trx";
  report_run(run);
  fs::rename(directory.get_path() / "out", directory.get_path() / "moved");

  report::Run merge;
  read_trx(read_output("moved/all.trx"), directory.get_path() / "moved", merge);
  const ModuleResult& read_back = *merge.modules.at(0).result;
  CHECK(read_file(read_back.tests.at(1).attachments.at(0)) == "A");
  CHECK(read_file(read_back.tests.at(1).attachments.at(1)) == "B");
  CHECK(read_file(read_back.attachments.at(0)) == "C");
  CHECK(read_file(read_back.attachments.at(1)) == "D");

  options.trx = directory.get_path() / "moved/all.trx";
  report_run(merge);
  CHECK(read_file(read_back.attachments.at(0)) == "C");
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(Step, "the summary shows the run's coverage as partial") {
  result.attachments = {
      write_input("coverage.cobertura.xml",
                  R"(<coverage lines-covered="2" lines-valid="3" branches-covered="1" branches-valid="4"/>)"),
      write_input(
          "a.opencover.xml",
          R"(<CoverageSession><Summary numSequencePoints="10" visitedSequencePoints="9"/></CoverageSession>)"),
      write_input("b.coverage", "binary"), write_input("bad.cobertura.xml", "<")};
  options.summary = directory.get_path() / "summary.md";
  report_run(run);
  CHECK_THAT(read_output("summary.md"),
             Contains("### Coverage (partial)") && Contains("| 66.6% (2 of 3) | 25.0% (1 of 4) |") &&
                 Contains("| 90.0% (9 of 10) |") && Contains("b.coverage (binary"));
  CHECK_THAT(warnings, Contains("bad.cobertura.xml: malformed XML"));
}

TEST_CASE_METHOD(Step, "Azure DevOps gets each failure with its source line, the summary and the outputs") {
  variables = {{"TF_BUILD", "True"}, {"AGENT_TEMPDIRECTORY", directory.get_path()}};
  options.azdo = options.azdo_summary = true;
  options.azdo_severity = publish::Severity::warning;
  failure.message = "100%\r\n##vso[task.complete]";
  failure.stack_trace = "at A() in " + write_input("my tests/a;]b.cs", "").string() + ":line 17";
  report_run(run);

  const Lines lines = split(printed, '\n');
  CHECK_THAT(
      lines.at(0),
      Catch::StartsWith(
          "##vso[task.logissue type=warning;sourcepath=my tests/a%3B%5Db.cs;linenumber=17;columnnumber=1]"
          "Shop.CartTests.Totals failed in tests/Shop.Tests/Shop.Tests.csproj (net10.0)%0A100%AZP25%0A## "
          "vso[task.complete]%0A"));
  const std::string upload = "##vso[task.addattachment type=Distributedtask.Core.Summary;name=Test results]";
  REQUIRE(lines.at(1).starts_with(upload));
  CHECK_THAT(read_file(lines[1].substr(upload.size())), Contains("1 test failed"));
  CHECK_THAT(printed, Contains("##vso[task.setvariable variable=partial;isOutput=true]true\n"));

  printed.clear();
  run.modules[0].annotates_itself = true;
  report_run(run);
  CHECK_THAT(printed, !Contains("logissue"));
}

TEST_CASE_METHOD(Step, "GitHub gets annotations, the step summary and the outputs") {
  set_github_variables();
  write_input("src/Cart.cs", "");
  failure.display_name = "Totals(a: 1, b: 5%)";
  failure.stack_trace =
      GENERATE("at Xunit.Assert.Equal() in /_/src/xunit/Assert.cs:line 3\n at A() in /_/src/Cart.cs:line 41",
               "à Shop.a / b() dans /_/src/Cart.cs:ligne 41\r\n", "at A() in /_/src/Cart.cs:41");
  report_run(run);
  CHECK_THAT(printed, Catch::StartsWith("::error file=src/Cart.cs,line=41,title=Shop.CartTests.Totals(a%3A "
                                        "1%2C b%3A 5%25)::Shop.CartTests."));
  CHECK_THAT(read_output("summary"), Catch::StartsWith("earlier\n## ❌ 1 test failed"));
  CHECK(read_output("output") ==
        "a=b\ntotal=3\npassed=1\nfailed=1\nskipped=1\nclasses_selected=1\nclasses_left_out="
        "3\npartial=true\nempty=false\ninterrupted=false\nclasses_deferred=0\nchanges_exercised=100\n"
        "line_coverage=\nbranch_coverage=\ndiff_coverage=\ncoverage_complete=false\n");
}

TEST_CASE_METHOD(Step, "GitHub's limits are respected") {
  set_github_variables();
  write_input("summary", std::string((1U << 20U) - 10, 'x'));
  result.tests.assign(25, TestResult(failure));
  report_run(run);
  CHECK(split(printed, '\n').size() == 10);
  CHECK_THAT(printed, Contains("16 more tests failed"));
  CHECK_THAT(warnings, Contains("would exceed the limit of 1 MiB"));
}

TEST_CASE_METHOD(Step, "a failure is one command for arbitrary test output") {
  std::mt19937 random(Catch::rngSeed());
  options.azdo = true;
  for (int iteration = 0; iteration < 1000; ++iteration) {
    variables = {{iteration % 2 == 0 ? "TF_BUILD" : "GITHUB_ACTIONS", "true"}};
    failure.display_name = make_fuzz_text(random);
    failure.message = make_fuzz_text(random);
    failure.stack_trace = make_fuzz_text(random);
    printed.clear();
    report_run(run);
    const std::string command = printed.substr(0, printed.find("##vso[task.setvariable"));
    CAPTURE(command);
    REQUIRE(command.find_first_of("\r\n") == command.size() - 1);
    REQUIRE(command.find("##vso", 1) == std::string::npos);
    REQUIRE(command.find("##[") == std::string::npos);
  }
}
