#include "job.hpp"
#include "linux/signals.hpp"
#include "reports/azure_server.hpp"

#include <catch2/catch.hpp>

#include <thread>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

report::Run make_shard_run(const std::string& name) {
  report::Run run = make_sample_run();
  run.modules[0].result->tests = {make_result("Shard", name)};
  return run;
}

void wait_for_file(const fs::path& path) {
  while (!fs::exists(path)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// The processes of one build, which share a results directory.
struct Build {
  AzureServer server;
  Job job{.variables = server.get_environment()};

  Build() { job.options.azdo_publish = true; }

  // Starts this program as the test case "one shard", and waits until the run has `result_count` results.
  std::unique_ptr<platform::Child> start_shard(const std::string& name, std::size_t result_count) const {
    platform::Environment environment = server.get_environment();
    environment["SHARD"] = name;
    auto child = std::make_unique<platform::Child>(platform::Command{
        TD_BINARY_DIR "/bin/unit_publish", {"one shard"}, job.directory.get_path(), environment});
    REQUIRE(server.wait_for_results(result_count));
    return child;
  }

  void release_shard(const std::string& name) const { job.write_input(name + ".go", ""); }

  Lines get_run_states() const {
    CHECK_THAT(server.get_violations(), Catch::Equals(Lines()));
    Lines lines;
    for (const AzureServer::Run& run : server.get_runs()) {
      lines.push_back(run.state + " " + std::to_string(run.results.size()));
    }
    return lines;
  }
};

} // namespace

// Publishes one result immediately, and a second one after release_shard.
TEST_CASE("one shard", "[.]") {
  const std::string name = platform::get_variable("SHARD").value();
  report::Run run = make_shard_run(name);
  publish::Reporter reporter({.azdo_publish = true, .github = false}, {});
  reporter.start_run(run);
  reporter.add_result(0, run.modules[0].result->tests[0]);
  wait_for_file(name + ".go");
  run.modules[0].result->tests.push_back(make_result("Shard", name + "Last"));
  reporter.finish_run(run);
}

TEST_CASE_METHOD(Build, "two processes share a run, its owner waits, and a later process starts a new one") {
  const auto owner = start_shard("A", 1);
  const auto other = start_shard("B", 2);
  release_shard("A");
  REQUIRE(server.wait_for_results(3));
  CHECK_FALSE(owner->wait_for(Seconds(0.5)));
  CHECK(get_run_states() == Lines{"InProgress 3"});

  release_shard("B");
  CHECK(other->wait().is_success());
  CHECK(owner->wait().is_success());
  CHECK(get_run_states() == Lines{"Completed 4"});

  job.report_run(make_shard_run("Late"));
  CHECK(get_run_states() == Lines{"Completed 4", "Completed 1"});
}

TEST_CASE_METHOD(Build, "a process that does not own the run leaves without waiting") {
  const auto owner = start_shard("A", 1);
  job.report_run(make_shard_run("B"));
  CHECK(get_run_states() == Lines{"InProgress 2"});
  release_shard("A");
  CHECK(owner->wait().is_success());
  CHECK(get_run_states() == Lines{"Completed 3"});
}

TEST_CASE_METHOD(Build, "when one of two processes is killed, the other closes the run as aborted") {
  const auto owner = start_shard("A", 1);
  const auto other = start_shard("B", 2);
  const bool kill_owner = GENERATE(true, false);
  platform::Child& killed_process = kill_owner ? *owner : *other;
  kill_process(killed_process);
  killed_process.wait();
  release_shard(kill_owner ? "B" : "A");
  CHECK((kill_owner ? other : owner)->wait().is_success());
  CHECK(get_run_states() == Lines{"Aborted 3"});
}

TEST_CASE_METHOD(Build, "the run of a killed owner is closed by the next process, which starts a new one") {
  const auto owner = start_shard("A", 1);
  kill_process(*owner);
  owner->wait();
  job.report_run(make_shard_run("B"));
  CHECK(get_run_states() == Lines{"Aborted 1", "Completed 1"});
}

TEST_CASE_METHOD(Build, "an owner whose wait times out leaves the run to the last process") {
  job.options.retry_policy.peer_timeout = Seconds(0.2);
  report::Run run = make_shard_run("A");
  const auto owner = job.make_reporter();
  owner->start_run(run);
  owner->add_result(0, run.modules[0].result->tests[0]);
  REQUIRE(server.wait_for_results(1));
  const auto other = start_shard("B", 2);
  owner->finish_run(run);
  CHECK_THAT(job.warnings, Contains("the last of them will close it"));
  release_shard("B");
  CHECK(other->wait().is_success());
  CHECK(get_run_states() == Lines{"Completed 3"});
}

TEST_CASE_METHOD(Build, "a run that could not be closed is closed by the next process, and not joined") {
  server.inject_fault({.request = "PATCH runs", .status = 503, .repeat_count = 5});
  job.report_run(make_shard_run("A"));
  CHECK(get_run_states() == Lines{"InProgress 1"});
  CHECK_THAT(job.warnings, Contains("will try again"));
  job.report_run(make_shard_run("B"));
  CHECK(get_run_states() == Lines{"Completed 1", "Completed 1"});
}

TEST_CASE_METHOD(Build, "publishing survives a results directory that is unusable, corrupt or emptied") {
  report::Run run = make_shard_run("A");
  SECTION("unusable") {
    job.write_input("TestResults", "a file");
    job.report_run(run);
    CHECK_THAT(job.warnings, Contains("cannot share the Azure DevOps test run"));
  }
  SECTION("corrupt") {
    job.report_run(run);
    for (const fs::directory_entry& entry : fs::directory_iterator(job.options.results_directory)) {
      write_file(entry.path(), "{\"run\": \"");
    }
    job.report_run(run);
    CHECK(server.get_runs().size() == 2);
  }
  SECTION("emptied") {
    const auto reporter = job.make_reporter();
    reporter->start_run(run);
    reporter->add_result(0, run.modules[0].result->tests[0]);
    REQUIRE(server.wait_for_results(1));
    fs::remove_all(job.options.results_directory);
    reporter->finish_run(run);
  }
  CHECK(get_run_states().back() == "Completed 1");
}
