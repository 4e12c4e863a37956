#include "support/sample_run.hpp"
#include "td/base/text.hpp"
#include "td/report/console.hpp"
#include "td/report/selection.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::report;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("the plan names each project's action, reason and test configuration") {
  Run run = make_sample_run();
  run.notes = {"the map is 40 days old"};
  run.uncovered = {"Cart.Clear(), src/Shop/Cart.cs:52"};
  CHECK(render_plan(run, {}) ==
        "note: the map is 40 days old\n"
        "tests/Shop.Tests/Shop.Tests.csproj (net10.0): run 1 of 3 classes: src/Shop/Cart.cs changed\n"
        "tests/Mail.Tests/Mail.Tests.csproj (net10.0): not selected: no changed file affects it\n"
        "tests/Shop.Tests/Shop.Tests.csproj: using your filter Category!=Integration and run settings "
        "tests/ci.runsettings\n"
        "Changed code that no test covers:\n"
        "  Cart.Clear(), src/Shop/Cart.cs:52\n");
  CHECK_THAT(render_plan(run, {.verbose = true}),
             Contains("  selected     Shop.CartTests: Cart.Total() changed") &&
                 Contains("  not selected Shop.PriceTests: no dependency changed"));
  CHECK_THAT(render_plan(run, {.colour = true}), Contains("\x1b[33mnote:"));

  run.modules[0].action = ModuleAction::run_unfiltered;
  run.modules[0].unjoinable = "your query filter /*/Shop";
  CHECK_THAT(render_plan(run, {}),
             Contains("run all tests") && Contains("cannot combine its class filter with your query filter"));
}

TEST_CASE("the console summary reports failures, totals and the time saved") {
  CHECK(render_summary(make_sample_run(), {}) ==
        "Failures:\n"
        "  Shop.CartTests.Totals in tests/Shop.Tests/Shop.Tests.csproj (net10.0)\n"
        "    Expected: 3 Actual: 4\n"
        "Test run failed: 1 passed, 1 failed, 1 skipped in 5.0 s.\n"
        "Not selected: 3 of 4 classes, saving about 9.0 s of test time (90% of the recorded time).\n");
  CHECK(has_failed(make_sample_run()));
}

TEST_CASE("an empty selection succeeds and counts nothing as passed") {
  CHECK_THAT(render_summary(make_empty_run(), {}),
             Catch::StartsWith("No tests to run.\n") && !Contains("passed"));
  CHECK_FALSE(has_failed(make_empty_run()));
  CHECK(is_partial(make_empty_run()));
}

TEST_CASE("saved time excludes unrecorded projects and other shards") {
  Run run = make_empty_run();
  run.modules[0].classes[0].other_shard = true;
  CHECK(describe_savings(run).empty());
  CHECK(is_partial(run));
  run.modules[0].classes.clear();
  CHECK(describe_savings(run) == "Not selected: all classes of 1 project.");
}

TEST_CASE("a crashed or hung host fails the run") {
  Run run = make_sample_run();
  run.modules[0].result = ModuleResult{.host_failure = "the test host crashed"};
  CHECK(has_failed(run));
  CHECK_THAT(render_summary(run, {}),
             Contains("Shop.Tests.Test host (net10.0)") && Contains("the test host crashed"));
  run.modules[0].result = ModuleResult{.timed_out = true};
  CHECK(has_failed(run));
}

TEST_CASE("a shadow run is not partial, and lists its misses") {
  Run run = make_sample_run();
  run.mode = Mode::shadow;
  CHECK_FALSE(is_partial(run));
  CHECK_THAT(render_plan(run, {}), Contains("would run 1 of 3") && Contains("would not be selected"));
  CHECK_THAT(render_summary(run, {}),
             Contains("missed no failure") && Contains("Would not be selected: 3 of 4"));
  run.misses = {{"tests/Mail.Tests/Mail.Tests.csproj", "net10.0", "Mail.SendTests"}};
  CHECK_THAT(render_summary(run, {}), Contains("missed 1 failing class:\n  Mail.SendTests in tests/Mail"));
}

TEST_CASE("record mode describes the classes as recorded") {
  Run run = make_sample_run();
  run.mode = Mode::record;
  CHECK_THAT(render_plan(run, {}), Contains("record 1 of 3 classes") && Contains("nothing to record"));
  CHECK_THAT(render_summary(run, {}), Contains("Recorded 1 class in 5.0 s: 1 passed, 1 failed"));
}

TEST_CASE("escape_commands preserves ordinary text and escapes commands") {
  CHECK(escape_commands("  at A::B(x[1]) # é\t😀\r\n") == "  at A::B(x[1]) # é\t😀\n");
  CHECK(escape_commands("x ##vso[task.complete] ##[error]") == "x ## vso[task.complete] ## [error]");
  CHECK(escape_commands("a\r  ::error::b") == "a\n  : :error::b");
  CHECK(escape_commands("\x1b[31mred\x1b[0m \x1b]0;title\a") == "red \\u001b]0;title\\u0007");
}

TEST_CASE("escaped text never contains a command") {
  std::mt19937 random(Catch::rngSeed());
  for (int iteration = 0; iteration < 20000; ++iteration) {
    const std::string text = escape_commands(make_fuzz_text(random));
    CAPTURE(text);
    REQUIRE(text.find_first_of("\r\x1b") == std::string::npos);
    REQUIRE(to_lower(text).find("##vso") == std::string::npos);
    REQUIRE(text.find("##[") == std::string::npos);
    for (const std::string& line : split(replace_all(text, "\u00a0", " "), '\n')) {
      REQUIRE_FALSE(line.starts_with("::"));
    }
  }
}

TEST_CASE("truncate_text never splits a character") {
  CHECK(truncate_text("abc", 3) == "abc");
  CHECK(truncate_text("aééé", 5) == "a...");
  CHECK(truncate_text("abcdef", 2) == "..");
}

TEST_CASE("an ignored failure is reported, and does not fail the run") {
  Run run = make_sample_run();
  ModuleResult& result = run.modules[0].result.value();
  result.tests[0].was_retried = true;
  result.tests[1].is_failure_ignored = true;
  CHECK_FALSE(has_failed(run));
  CHECK_THAT(render_summary(run, {}), Contains("Shop.CartTests.Totals") && Contains("--ignore-exit-code") &&
                                          Contains("Passed on a retry:\n  Shop.CartTests.Adds(count: 2)"));
  result.host_failure = "the test host exited with code 134";
  CHECK(has_failed(run));
}
