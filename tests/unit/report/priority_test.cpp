#include "support/sample_run.hpp"
#include "td/base/text.hpp"
#include "td/report/console.hpp"
#include "td/report/html.hpp"
#include "td/report/junit.hpp"
#include "td/report/markdown.hpp"
#include "td/report/priority.hpp"
#include "td/report/selection.hpp"
#include "td/report/trx.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::report;
using Catch::Contains;

namespace {

// Returns a run in which all three classes of one project are selected, and two have `deferral`.
Run make_deferring_run(Deferral deferral) {
  Run run = testing::make_sample_run();
  run.modules.pop_back();
  for (ClassPlan& class_plan : run.modules[0].classes) {
    run.order.push_back({.class_names = {class_plan.name},
                         .priority = "it failed recently",
                         .change_count = 2,
                         .new_change_count = 1,
                         .duration = Seconds(1),
                         .suite_ratio = 0.1234,
                         .wall_time = Seconds(4.2)});
    class_plan.rank = run.order.size();
    class_plan.deferral = class_plan.runs ? Deferral::none : deferral;
  }
  run.order.back().has_usable_trace = false;
  run.change_count = 3;
  run.exercised_change_count = 2;
  return run;
}

} // namespace

TEST_CASE("every report says how many classes a budget deferred, and how much changed code ran") {
  Run run = make_deferring_run(Deferral::budget);
  run.budget = {"10%", false, "1234abcd"};
  for (const std::string& text : {render_summary(run, {}), render_markdown(run, {}), render_html(run),
                                  render_junit(run), render_trx(run, {}).text}) {
    CHECK_THAT(text, Contains("The budget of 10% deferred 2 selected classes, 1 without a usable trace") &&
                         Contains("exercise 66% of the changed code") && !Contains("Not selected: "));
  }
  CHECK_THAT(render_trx(run, {}).text, Contains(R"(isPartialRun="true")"));
  CHECK(is_partial(run));
  CHECK_THAT(render_plan(run, {.verbose = true}),
             Contains("run 1 of 3 classes (of 3 selected)") && Contains("deferred     Shop.PriceTests"));
}

TEST_CASE("a run that stopped says what did not run") {
  Run run = make_deferring_run(Deferral::failure);
  run.modules.push_back({.project = "Other.csproj", .deferral = Deferral::failure});
  CHECK_THAT(describe_savings(run), Catch::StartsWith("The run stopped after a failure, so 2 selected "
                                                      "classes and all classes of 1 project did not run."));
  CHECK(describe_action(run.modules[1], Mode::test) == "not run");
}

TEST_CASE("the order lists the budget that includes each class, rounded up") {
  const Run run = make_deferring_run(Deferral::none);
  CHECK(describe_order(run, false).at(2) == "   2     1.0 s  12.4%  Shop.PriceTests: it failed recently");
  CHECK_THAT(join(describe_rank(run, run.modules[0].classes[1]), "\n"),
             Contains("Rank 2 of 3: it failed recently.") &&
                 Contains("A budget of 12.4%, or of 5s, includes it."));
}

TEST_CASE("the totals of a plan have the share of the recorded time") {
  Run run = testing::make_sample_run();
  CHECK(describe_selection_totals(run) ==
        "Total to run: 1 of 4 classes with 3 of 14 tests, 10.0% of the recorded time (1.0 s of 10.0 s).");
  run.modules = {{.action = ModuleAction::run_unfiltered}};
  CHECK(describe_selection_totals(run) == "Total to run: all tests of 1 project.");
}

TEST_CASE("the saved time is the estimate of the wall time, if there is one") {
  Run run = testing::make_sample_run();
  run.saved_time = Seconds(2);
  CHECK_THAT(describe_savings(run), Contains("saving an estimated 2.0 s against a run of all tests"));
}
