#include "job.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// A job whose run has three failures: Cart.Fails, and two data rows named "Row(a;b)".
struct FailingJob : Job {
  report::Run run = make_sample_run();

  FailingJob() {
    const TestResult row = make_result("Cart", "Row(a;b)", TestOutcome::failed);
    run.modules[0].result->tests = {make_result("Cart", "Fails", TestOutcome::failed), row, row};
    run.modules[0].annotates_itself = true;
    options.azdo = true;
  }

  // Returns the number of commands starting with `prefix` that td prints after `dotnet_output`.
  std::size_t count_commands(const std::string& dotnet_output, std::string_view prefix) {
    printed.clear();
    const auto reporter = make_reporter();
    reporter->scan_output(dotnet_output);
    reporter->finish_run(run);
    return static_cast<std::size_t>(std::ranges::count_if(
        split(printed, '\n'), [&](const std::string& line) { return line.starts_with(prefix); }));
  }
};

const std::string k_issue = "##vso[task.logissue type=error]";

} // namespace

TEST_CASE_METHOD(FailingJob, "td logs exactly the failures that Microsoft's Azure extension did not") {
  variables = {{"TF_BUILD", "true"}};
  const std::string row_issue = k_issue + "Row(a%3Bb) [net10.0]%0Amessage\n";
  CHECK(count_commands("failed Fails (1ms)\n", k_issue) == 3);
  CHECK(count_commands(k_issue + "FailsToo [net10.0]%0Amessage\n", k_issue) == 3);
  CHECK(count_commands(row_issue, k_issue) == 2);
  CHECK(count_commands(row_issue + row_issue, k_issue) == 1);
  CHECK_THAT(printed, Contains("Cart.Fails failed"));

  const std::string all_issues = row_issue + row_issue + k_issue + "Fails [net10.0]%0Amessage\r\n";
  CHECK(count_commands(all_issues, k_issue) == 0);
  run.modules[0].result->host_failure = "exit code 134:\n" + all_issues;
  CHECK(count_commands(all_issues, k_issue) == 1);
  CHECK_THAT(printed, Contains("## vso[task.logissue"));
}

TEST_CASE_METHOD(FailingJob, "td annotates exactly the failures that Microsoft's GitHub extension did not") {
  variables = {{"GITHUB_ACTIONS", "true"}};
  CHECK(count_commands("::error title=Build::Test failed%3A Cart.Fails\n", "::error") == 3);
  CHECK(count_commands("::error file=a.cs,line=1,col=1,title=Test failed%3A Cart.Fails::message\n"
                       "::error title=Test failed%3A Cart.Row::message\n",
                       "::error") == 1);
  CHECK_THAT(printed, Contains("Cart.Row(a;b) failed"));
}

TEST_CASE_METHOD(FailingJob, "arbitrary output of dotnet suppresses no failure") {
  variables = {{"TF_BUILD", "true"}};
  std::mt19937 random(Catch::rngSeed());
  for (int iteration = 0; iteration < 500; ++iteration) {
    const std::string output = "##vso[task.logissue " + make_fuzz_text(random) + "\n::error " +
                               make_fuzz_text(random) + "title=" + make_fuzz_text(random) + "\n";
    CAPTURE(output);
    REQUIRE(count_commands(output, k_issue) == 3);
  }
}

TEST_CASE_METHOD(FailingJob, "each Azure summary of a job has a distinct title that is a valid file name") {
  options.azdo_summary = true;
  variables = {{"TF_BUILD", "true"},
               {"AGENT_TEMPDIRECTORY", directory.get_path()},
               {"SYSTEM_JOBDISPLAYNAME", "CI/CD [x];"}};
  report_run(run);
  report_run(run);
  CHECK_THAT(printed, Contains(";name=Test results (CI-CD [x%5D%3B)]/") &&
                          Contains(";name=Test results 2 (CI-CD [x%5D%3B)]/"));
}
