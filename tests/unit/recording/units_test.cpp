#include "units.hpp"

#include <catch2/catch.hpp>

using namespace td;

TEST_CASE("each selected class is one unit, or one for each stale method if it is split") {
  const TestClass split_class{.name = "C", .methods = {"One", "Two"}, .selected_methods = {"Two"}};
  const std::vector<recording::Unit> units =
      recording::make_units(7, {.classes = {{.action = ClassAction::run_in_other_shard},
                                            {.action = ClassAction::run, .recorded_duration = Seconds(1)},
                                            {.test_class = split_class,
                                             .action = ClassAction::run,
                                             .recorded_duration = Seconds(30),
                                             .is_split = true},
                                            {.action = ClassAction::skip}}});
  REQUIRE(units.size() == 2);
  CHECK(units[0].class_index == 1);
  CHECK(units[0].can_batch);
  CHECK(units[1].method == "Two");
  CHECK(units[1].expected_duration == Seconds(15));
  CHECK_FALSE(units[1].can_batch);
}

TEST_CASE("a class passes only if all its tests ran or have a recorded reason to be skipped") {
  const auto classify = [](const ModuleResult& result, bool is_traceable = true) {
    return recording::classify_result({.name = "A", .test_count = 1}, result, is_traceable,
                                      [](const TestResult& test) { return test.method == "Ignored"; });
  };
  const TestResult passed{.class_name = "A"};
  CHECK(classify({.tests = {passed, {.class_name = "B", .outcome = TestOutcome::failed}}}) ==
        TraceOutcome::passed);
  CHECK(classify({.tests = {{"A", "Ignored", "", TestOutcome::skipped}}}) == TraceOutcome::passed);
  CHECK(classify({.tests = {{"A", "Conditional", "", TestOutcome::skipped}}}) == TraceOutcome::skipped);
  CHECK(classify({}) == TraceOutcome::skipped);
  CHECK(classify({.tests = {passed}}, false) == TraceOutcome::untraceable);
  CHECK(classify({.tests = {{"A", "", "", TestOutcome::error}}}, false) == TraceOutcome::failed);
  CHECK(classify({.tests = {passed}, .host_failure = "signal 11"}) == TraceOutcome::crashed);
  CHECK(classify({.tests = {passed}, .timed_out = true}) == TraceOutcome::hung);
}

TEST_CASE("a skip repeats unless the host used an unrecorded input or another test failed") {
  const TestResult skipped{.class_name = "A", .outcome = TestOutcome::skipped};
  const TestResult failed{.class_name = "B", .outcome = TestOutcome::failed};
  CHECK(recording::find_unrecorded_skip_cause({.tests = {skipped}}, "").empty());
  CHECK(recording::find_unrecorded_skip_cause({.tests = {skipped}}, "it reads the clock") ==
        "it reads the clock");
  CHECK_FALSE(recording::find_unrecorded_skip_cause({.tests = {skipped, failed}}, "").empty());
}

TEST_CASE("a class is split only if it and its methods are slow, and its fixture and its warm-up are not") {
  const auto is_split = [](std::size_t method_count, double test_seconds, double host_seconds,
                           double warmup_seconds = 0) {
    return recording::is_worth_splitting({.methods = std::vector<std::string>(method_count)},
                                         {.duration = Seconds(test_seconds),
                                          .setup_time = Seconds(host_seconds - test_seconds),
                                          .warmup_time = Seconds(warmup_seconds)},
                                         Seconds(10));
  };
  CHECK_FALSE(is_split(3, 12, 13, 3));
  CHECK(is_split(3, 12, 13));
  CHECK_FALSE(is_split(1, 12, 13));
  CHECK_FALSE(is_split(3, 9, 10));
  CHECK_FALSE(is_split(10, 12, 13));
  CHECK_FALSE(is_split(3, 12, 17));
}

TEST_CASE("the warm-up is the excess of the first test over the median of the others") {
  const auto make_test = [](int start_second, double seconds) {
    return TestResult{.started = Timestamp(std::chrono::seconds(start_second)), .duration = Seconds(seconds)};
  };
  CHECK(recording::estimate_warmup_time(
            {make_test(9, 1), make_test(0, 8), make_test(10, 2), make_test(12, 30)}) == Seconds(6));
  CHECK(recording::estimate_warmup_time({make_test(0, 1), make_test(1, 5)}) == Seconds());
  CHECK(recording::estimate_warmup_time({make_test(0, 8)}) == Seconds());
}

TEST_CASE("a selected class or method without a result is left to dotnet test") {
  const auto make_class = [](const char* name, std::vector<std::string> methods = {}) {
    return ClassSelection{{.name = name, .test_count = 1, .selected_methods = std::move(methods)},
                          ClassAction::run};
  };
  const ModuleSelection selection{
      .action = ModuleAction::run_unfiltered,
      .classes = {make_class("A"), make_class("B"), make_class("C", {"One", "Two"})},
      .is_validated = true};
  ModuleResult result{.tests = {{"A"}, {"C", "One"}}};
  const ModuleSelection remaining = recording::omit_finished_classes(selection, result);
  CHECK_FALSE(remaining.includes_class("A"));
  CHECK(remaining.includes_class("B"));
  CHECK(remaining.includes_class("C"));
  result.tests.insert(result.tests.end(), {{"B", "One"}, {"C", "Two"}});
  CHECK(recording::omit_finished_classes(selection, result).action == ModuleAction::skip);
}
