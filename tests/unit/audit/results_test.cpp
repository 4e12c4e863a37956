#include "results.hpp"
#include "support/sample_run.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::audit;
using Catch::Contains;

namespace {

std::vector<MutantResult> make_mutant_results() {
  return {{"branch", "Shop.dll, A", MutantOutcome::killed, {0.1, 0.2, 0.3}},
          {"branch", "Shop.dll, B", MutantOutcome::missed, {0.3, 0.4, 0.5}, {"Shop.CartTests"}},
          {"branch", "Shop.dll, C", MutantOutcome::survived},
          {"source", "Cart.cs, line 1", MutantOutcome::inconclusive, {}, {}, "the build failed"}};
}

std::vector<ReplayResult> make_replay_results() {
  return {{.commit = "aaaaaaaaaaaa",
           .selected = {0.25, 0.25, 0.25},
           .project_level_selected = {1, 1, 0.5},
           .first_reason = "Cart.Total() changed",
           .td_duration = Seconds(2),
           .baseline_duration = Seconds(10)},
          {.commit = "bbbbbbbbbbbb",
           .selected = {0.75, 0.5, 1},
           .project_level_selected = {1, 1, 1},
           .unfiltered_run_reasons = {"no map"},
           .td_duration = Seconds(3),
           .baseline_duration = Seconds(10)},
          {.commit = "cccccccccccc", .error_message = "the build failed"}};
}

} // namespace

TEST_CASE("selection ratios count classes, tests and recorded time") {
  const report::Run complete_plan = testing::make_sample_run();
  CHECK(describe_ratios(compute_selection_ratios(complete_plan, complete_plan)) ==
        "25.0% of classes, 21.4% of tests, 10.0% of test time");

  report::Run plan = complete_plan;
  plan.modules[0].classes.clear();
  plan.modules[0].action = ModuleAction::run_unfiltered;
  CHECK(compute_selection_ratios(plan, complete_plan).classes == 0.75);
  plan.modules[0].action = ModuleAction::skip;
  CHECK(compute_selection_ratios(plan, complete_plan).classes == 0);
  CHECK(compute_selection_ratios({}, {}).time == 1);
}

TEST_CASE("the mutant table averages the ratios of killed mutants and lists the misses") {
  CHECK_THAT(
      render_mutant_results(make_mutant_results(), 7, false),
      Catch::StartsWith("Kind          Mutants  Killed  Misses  Inconclusive  Classes   Tests    Time\n"
                        "branch              3       2       1             0    20.0%   30.0%   40.0%\n"
                        "source              1       0       0             1     0.0%    0.0%    0.0%\n"
                        "all                 4       2       1             1    20.0%   30.0%   40.0%\n") &&
          Contains("Missed: Shop.CartTests for the branch mutant in Shop.dll, B\n") &&
          Contains("1 miss in 2 killed mutants (seed 7)"));
}

TEST_CASE("the miss rate bound is the one-sided 95% Clopper-Pearson bound") {
  // With no miss in n mutants, the bound is 1 - 0.05^(1/n). With one miss in two, it is sqrt(0.95).
  const std::vector results(100, MutantResult{.outcome = MutantOutcome::killed});
  CHECK_THAT(render_mutant_results(results, 1, false), Contains("at most 3.0%"));
  CHECK_THAT(render_mutant_results(make_mutant_results(), 1, false), Contains("at most 97.5%"));
}

TEST_CASE("an audit without a killed mutant is inconclusive") {
  const std::vector<MutantResult> results(3);
  CHECK_THAT(render_mutant_results(results, 1, false),
             Contains("Inconclusive: no mutant broke a test") && !Contains("at most"));
  CHECK_THAT(render_mutant_results(results, 1, true), Contains(R"("conclusive": false)"));
}

TEST_CASE("mutant outcomes have standard names on the console and released names in JSON") {
  const std::vector<MutantResult> results = make_mutant_results();
  CHECK_THAT(describe_mutant_result(results[0]), Contains("Shop.dll, A: killed, 10.0% of classes"));
  CHECK_THAT(describe_mutant_result(results[2]), Contains(": survived,"));
  CHECK_THAT(render_mutant_results(results, 7, true),
             Contains(R"("effect": "caught")") && Contains(R"("effect": "harmless")") &&
                 Contains(R"("effect": "missed")") && Contains(R"("faults": 4)") &&
                 Contains(R"("breaking": 2)") && Contains(R"("where": "Shop.dll, A")") &&
                 Contains(R"("remark": "the build failed")"));
}

TEST_CASE("replay statistics exclude commits that could not be replayed") {
  CHECK_THAT(render_replay_results(make_replay_results(), false),
             Contains("aaaaaaaaaa    25.0%   25.0%    2.0 s    10.0 s  Cart.Total() changed\n") &&
                 Contains("cccccccccc  not replayed: the build failed\n") &&
                 Contains("Median selected: 50.0% of classes, 37.5% of tests, 62.5% of test time.") &&
                 Contains("Project-level selection: 75.0%") && Contains("a saving of 75.0%") &&
                 Contains("1 unfiltered run: no map\n"));
  CHECK_THAT(render_replay_results(make_replay_results(), true), Contains(R"("plainSeconds": 20.0)") &&
                                                                     Contains(R"("plainSeconds": null)") &&
                                                                     Contains(R"("no map": 1)"));
  CHECK_THAT(render_replay_results({{.commit = "dry-run"}}, false), !Contains("saving"));
}

TEST_CASE("an error summary includes the first compiler error of a failed build") {
  CHECK(summarize_error("the build failed:\n  error CS0103\n  error CS0104") ==
        "the build failed: error CS0103");
  CHECK(summarize_error("git failed\ndetails") == "git failed");
}
