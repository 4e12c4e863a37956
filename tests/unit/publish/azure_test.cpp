#include "job.hpp"
#include "reports/azure_server.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

const Lines k_sample_rows = {"Shop.CartTests.Adds(count: 2) Passed", "Shop.CartTests.Ships NotExecuted",
                             "Shop.CartTests.Totals Failed"};

struct Pipeline {
  AzureServer server;
  Job job{.variables = server.get_environment()};
  report::Run run = make_sample_run();
  std::vector<TestResult>& tests = run.modules[0].result->tests;

  Pipeline() { job.options.azdo_publish = true; }

  AzureServer::Run get_only_run() const {
    CHECK_THAT(server.get_violations(), Catch::Equals(Lines()));
    REQUIRE(server.get_runs().size() == 1);
    return server.get_runs()[0];
  }
};

} // namespace

TEST_CASE_METHOD(Pipeline, "results are published once, while tests are still running") {
  const auto reporter = job.make_reporter();
  reporter->start_run(run);
  CHECK(reporter->get_environment().empty());
  reporter->add_result(0, tests[0]);
  REQUIRE(server.wait_for_results(1));
  CHECK(get_only_run().state == "InProgress");
  reporter->add_result(0, tests[1]);
  reporter->finish_run(run);

  CHECK(get_only_run().name == "td test (Linux)");
  CHECK(get_only_run().state == "Completed");
  CHECK(get_only_run().get_rows() == k_sample_rows);
  CHECK(get_only_run().results[1].fields.at("errorMessage") == "Expected: 3\nActual: 4");
  CHECK(job.warnings.empty());
}

TEST_CASE_METHOD(Pipeline, "no service failure duplicates or loses a run, a result or a file") {
  const std::string request = GENERATE("POST runs", "POST results", "POST attachments", "PATCH runs");
  auto fault =
      GENERATE(AzureServer::Fault{.status = 429}, AzureServer::Fault{.status = 500, .repeat_count = 3},
               AzureServer::Fault{.status = 500, .takes_effect = true}, AzureServer::Fault{.status = 0},
               AzureServer::Fault{.status = 0, .takes_effect = true});
  fault.request = request;
  CAPTURE(request, fault.status, fault.takes_effect);
  server.inject_fault(fault);
  tests[1].standard_output = "step 1";
  job.report_run(run);

  CHECK(get_only_run().state == "Completed");
  CHECK(get_only_run().get_rows() == k_sample_rows);
  CHECK(get_only_run().results[1].attachments.size() == 1);
  CHECK(job.warnings.empty());
  CHECK_THAT(job.details,
             Contains("Azure DevOps: " + request.substr(0, 4)) && !Contains(AzureServer::k_token));
}

TEST_CASE_METHOD(Pipeline, "a batch whose response timed out is not sent twice") {
  job.options.retry_policy.request_timeout = Seconds(1);
  server.inject_fault(
      {.request = "POST results", .status = 200, .takes_effect = true, .delay = Seconds(1.5)});
  job.report_run(run);
  CHECK(get_only_run().get_rows() == k_sample_rows);
  CHECK_THAT(job.details, Contains("Timeout"));
}

TEST_CASE_METHOD(Pipeline, "Retry-After is respected on a rejected and on a successful request") {
  const int status = GENERATE(429, 200);
  server.inject_fault(
      {.request = "POST results", .status = status, .takes_effect = status == 200, .retry_after = 1});
  job.report_run(run);
  CHECK(get_only_run().get_rows() == k_sample_rows);
}

TEST_CASE_METHOD(Pipeline, "a large run is sent in batches, and unconfirmed results are found on any page") {
  tests.assign(2100, make_result("Shop.Rows", "Same"));
  server.inject_fault({.request = "POST results", .status = 200, .takes_effect = true});
  server.inject_fault({.request = "POST results", .status = 0, .takes_effect = true});
  job.report_run(run);
  CHECK(get_only_run().results.size() == 2100);
}

TEST_CASE_METHOD(Pipeline, "an unconfirmed batch is not resent if the results cannot be listed") {
  server.inject_fault({.request = "POST results", .status = 502, .takes_effect = true});
  server.inject_fault({.request = "GET results", .status = 500, .repeat_count = 99});
  job.report_run(run);
  CHECK(get_only_run().get_rows() == k_sample_rows);
  CHECK(get_only_run().state == "Aborted");
  CHECK_THAT(job.warnings,
             Contains("cannot publish 3 results to Azure DevOps: the service returned HTTP 500"));
}

TEST_CASE_METHOD(Pipeline, "td stops publishing to an unavailable service, and still writes its files") {
  tests.assign(3500, make_result("Shop.Rows", "Same"));
  server.inject_fault({.request = "POST results", .status = 429, .repeat_count = 10});
  job.options.trx = job.directory.get_path() / "out.trx";
  job.report_run(run);
  CHECK(get_only_run().results.empty());
  CHECK(get_only_run().state == "Aborted");
  CHECK_THAT(job.warnings, Contains("stops publishing"));
  CHECK_THAT(job.read_output("out.trx"), Contains("total=\"3500\""));
}

TEST_CASE_METHOD(Pipeline, "invalid variables produce warnings that name the cause") {
  const auto [name, value, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"SYSTEM_ACCESSTOKEN", "", "add `SYSTEM_ACCESSTOKEN: $(System.AccessToken)`"},
      {"SYSTEM_ACCESSTOKEN", "another-token", "HTTP 401; check that the access token"},
      {"SYSTEM_COLLECTIONURI", "org", "SYSTEM_COLLECTIONURI must start with http:// or https://"},
      {"SYSTEM_TEAMPROJECT", " ", "SYSTEM_TEAMPROJECT is not set"},
      {"BUILD_BUILDID", "7x", "BUILD_BUILDID is \"7x\", expected a positive integer"},
  }));
  job.variables[name] = value;
  job.report_run(run);
  CHECK_THAT(job.warnings, Contains(cause));
  CHECK(server.get_runs().empty());
}

TEST_CASE_METHOD(Pipeline, "nothing is published outside a pipeline, or with nothing to run") {
  job.report_run(make_empty_run());
  job.variables.erase("TF_BUILD");
  job.report_run(run);
  CHECK(server.get_runs().empty());
  CHECK(job.warnings.empty());
}

TEST_CASE_METHOD(Pipeline, "output and files are attached to failures, and coverage to the run") {
  job.options.max_attachment_size = 2000;
  tests[0].standard_output = "a passing test's output";
  tests[1].standard_output = std::string("token ") + AzureServer::k_token;
  tests[1].standard_error = "oh";
  tests[1].stack_trace = std::string(1200, 's');
  tests[1].attachments = {job.write_input("12:00.png", std::string("\x89\0\xff!", 4)),
                          job.write_input("big.dmp", std::string(2001, 'x')),
                          job.directory.get_path() / "gone.txt"};
  run.modules[0].result->attachments = {
      job.write_input("a.coverage", ""), job.write_input("Coverage.Cobertura.xml", "c"),
      job.write_input("b.opencover.xml", "o"), job.write_input("other.log", "")};
  const auto reporter = job.make_reporter();
  reporter->start_run(run);
  reporter->add_result(0, tests[1]);
  reporter->finish_run(run);

  const AzureServer::Run published = get_only_run();
  const auto& files = published.results[0].attachments;
  REQUIRE(files.size() == 4);
  CHECK(files[0].bytes == "token ***");
  CHECK(files[1].bytes == "oh");
  CHECK_THAT(files[2].bytes, Contains(tests[1].stack_trace));
  CHECK(files[3].name == "12_00.png");
  CHECK(files[3].bytes == std::string("\x89\0\xff!", 4));
  CHECK(published.results[1].attachments.empty());
  REQUIRE(published.attachments.size() == 3);
  CHECK(published.attachments[1].type == "CodeCoverage");
  CHECK_THAT(job.warnings,
             Contains("big.dmp in Azure DevOps: its size of 2001 bytes exceeds the limit of 2000") &&
                 Contains("gone.txt: No such file"));
}

TEST_CASE_METHOD(Pipeline, "long and invalid text fits the service's limits, and names remain distinct") {
  tests = {make_result("A", std::string(300, 'n') + "1", TestOutcome::error, std::string(5000, '\xff')),
           make_result("A", std::string(300, 'n') + "2", TestOutcome::error)};
  job.report_run(run);
  REQUIRE(get_only_run().get_rows().size() == 2);
  CHECK(get_only_run().get_rows()[0] != get_only_run().get_rows()[1]);
}

TEST_CASE_METHOD(Pipeline, "a module that runs again replaces its results") {
  const auto reporter = job.make_reporter();
  reporter->start_run(run);
  reporter->add_result(0, make_result("Shop.CartTests", "Totals"));
  reporter->begin_rerun(0);
  for (const TestResult& test : tests) {
    reporter->add_result(0, test);
  }
  reporter->finish_run(run);
  CHECK(get_only_run().get_rows() == k_sample_rows);
}

TEST_CASE_METHOD(
    Pipeline, "a module with Microsoft's extension receives td's run ID, and td publishes only its crash") {
  run.modules[0].publishes_itself = true;
  run.modules[0].result->host_failure = "the test host crashed";
  const auto reporter = job.make_reporter();
  reporter->start_run(run);
  CHECK(reporter->get_environment() ==
        platform::Environment{{"TESTINGPLATFORM_AZUREDEVOPS_TESTRUNID", "77:500"}});
  reporter->add_result(0, tests[0]);
  reporter->finish_run(run);
  CHECK(get_only_run().get_rows() == Lines{"Shop.Tests.Test host (net10.0) Failed"});
}

TEST_CASE_METHOD(Pipeline, "an interrupted run is aborted") {
  auto reporter = job.make_reporter();
  reporter->start_run(run);
  reporter->add_result(0, tests[0]);
  REQUIRE(server.wait_for_results(1));
  reporter.reset();
  CHECK(get_only_run().state == "Aborted");
}
