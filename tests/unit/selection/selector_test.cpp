#include "map_fixture.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace td;
using testing::MapFixture;
using testing::Names;

TEST_CASE_METHOD(MapFixture, "a class runs if a dependency changed or it has no trace") {
  add_trace("A", {"add", "shared"});
  add_trace("B", {"subtract", "shared"});
  CHECK(select_tests({}).action == ModuleAction::skip);
  CHECK(std::holds_alternative<reason::NoDependencyChanged>(select_tests({}).reason));
  CHECK(select_tests({"shared"}).action == ModuleAction::run_unfiltered);

  module.classes.push_back({.name = "New"});
  const ModuleSelection selection = select_tests({"subtract"});
  CHECK(selection.action == ModuleAction::run_classes);
  CHECK_FALSE(selection.includes_class("A"));
  CHECK(map.dependencies[std::get<reason::StaleDependency>(selection.classes[1].reason).id].name ==
        "subtract");
  CHECK(selection.includes_class("New"));
  CHECK(std::holds_alternative<reason::NoTrace>(selection.classes[2].reason));
}

TEST_CASE_METHOD(MapFixture, "any valid passing trace skips a class, unless a newer failure is valid too") {
  add_trace("A", {"old"});
  add_trace("A", {"new"});
  CHECK(select_names({"new"}).empty());
  CHECK(select_names({"new", "old"}) == Names{"A"});
  add_trace("A", {"bug"}).outcome = TraceOutcome::failed;
  CHECK(select_names({}) == Names{"A"});
  CHECK(select_names({"bug"}).empty());
}

TEST_CASE_METHOD(MapFixture,
                 "a class that did not pass always runs, and is recorded again unless untraceable") {
  const TraceOutcome outcome =
      GENERATE(TraceOutcome::failed, TraceOutcome::crashed, TraceOutcome::hung, TraceOutcome::skipped,
               TraceOutcome::untraceable, TraceOutcome::flaky);
  add_trace("A", {"add"}).outcome = outcome;
  CHECK(select_names({}) == Names{"A"});
  CHECK(std::get<reason::NotPassed>(select_tests({}).classes[0].reason).outcome == outcome);
  policy.purpose = selection::Purpose::record;
  CHECK(select_names({}) == (outcome == TraceOutcome::untraceable ? Names() : Names{"A"}));
  CHECK(select_names({"add"}) == Names{"A"});
}

TEST_CASE_METHOD(MapFixture, "a split class runs the methods with stale traces") {
  add_trace("A", {"one", "two"});
  add_trace("A", {"one"}).method = "One";
  add_trace("A", {"two"}).method = "Two";
  module.classes[0].methods = {"One", "Two", "Zero"};
  CHECK(select_names({"one"}) == Names{"A.One", "A.Zero"});
  CHECK(select_tests({"one"}).includes_test({.class_name = "A", .method = "One"}));
  CHECK_FALSE(select_tests({"one"}).includes_test({.class_name = "A", .method = "Two"}));

  SECTION("unless td.json selects it") {
    policy.rules.always_run = {"A"};
    CHECK(select_names({"one"}) == Names{"A"});
  }
  SECTION("unless a method fails in isolation") {
    Trace& failure = add_trace("A", {"two"});
    failure.method = "Two";
    failure.outcome = TraceOutcome::failed;
    CHECK(select_names({"one"}) == Names{"A"});
  }
}

TEST_CASE_METHOD(MapFixture, "a selected order-dependent class runs its entire module") {
  add_trace("A", {"add"});
  add_trace("B", {"subtract"}).is_order_dependent = true;
  add_trace("C", {});
  CHECK(select_names({"add"}) == Names{"A"});
  const ModuleSelection selection = select_tests({"subtract"});
  CHECK(selection.action == ModuleAction::run_unfiltered);
  CHECK(std::get<reason::OrderDependent>(selection.reason).class_name == "B");
  CHECK(select_names({"subtract"}) == Names{"A", "B", "C"});
  policy.purpose = selection::Purpose::record;
  CHECK(select_names({"subtract"}) == Names{"B"});
}

TEST_CASE_METHOD(MapFixture, "the rules of td.json select classes to test but not to record") {
  for (const char* name : {"Shop.Smoke", "Shop.Database", "Shop.Cart"}) {
    add_trace(name, {});
  }
  policy.rules = {.always_run = {"*.Smoke"}, .links = {{{"db"}, {"*.Database"}}}};
  CHECK(select_names({}) == Names{"Shop.Smoke"});
  module.changed_paths = GENERATE(selection::ChangedPaths(Names{"db/schema.sql"}), selection::ChangedPaths());
  CHECK(select_names({}) == Names{"Shop.Smoke", "Shop.Database"});
  policy.purpose = selection::Purpose::record;
  CHECK(select_names({}).empty());
}

TEST_CASE_METHOD(MapFixture,
                 "a module without usable traces runs unfiltered, and keeps its recorded durations") {
  const TestConfiguration recorded{{"culture", "fr"}, {"filter", "x"}};
  Trace& discovery = add_trace("", {});
  discovery.discovered_classes = {{.name = "A"}};
  discovery.configuration = recorded;
  Trace& trace = add_trace("A", {});
  trace.configuration = recorded;
  trace.duration = Seconds(3);
  configuration = {{"culture", "de"}, {"filter", "x"}};
  const ModuleSelection selection = select_tests({});
  CHECK(selection.action == ModuleAction::run_unfiltered);
  CHECK(std::get<reason::OtherConfiguration>(selection.reason).differing_keys == Names{"culture"});
  CHECK(selection.classes.at(0).recorded_duration == Seconds(3));
  CHECK(selection.get_discovered_classes().empty());

  for (Trace& earlier : map.traces) {
    earlier.configuration[k_format_key] = "1";
  }
  configuration = recorded;
  CHECK(std::holds_alternative<reason::EarlierMapFormat>(select_tests({}).reason));
  policy.has_map = false;
  CHECK(std::holds_alternative<reason::NoMap>(select_tests({}).reason));
}

TEST_CASE_METHOD(MapFixture, "a request for all tests overrides valid traces") {
  add_trace("A", {});
  policy.purpose = GENERATE(selection::Purpose::test, selection::Purpose::record);
  policy.run_all_option = "--all";
  CHECK(select_tests({}).action == ModuleAction::run_unfiltered);
  CHECK(std::get<reason::RunAll>(select_tests({}).reason).option == "--all");
}

TEST_CASE_METHOD(MapFixture,
                 "one shard runs a module that cannot be filtered, and each one whose discovery fails") {
  const auto count_runs = [&](const SelectionReason& fallback_reason) {
    module.fallback_reason = fallback_reason;
    int count = 0;
    for (std::size_t index = 1; index <= 3; ++index) {
      policy.shard = selection::Shard(index, 3, {}, {});
      count += select_tests({}).action == ModuleAction::run_unfiltered ? 1 : 0;
    }
    return count;
  };
  CHECK(count_runs(reason::FilterConflict()) == 1);
  CHECK(count_runs(reason::DiscoveryFailed()) == 3);
}

TEST_CASE("shards with different maps run each affected class exactly once") {
  std::mt19937 random(GENERATE(range(0U, 20U)));
  MapFixture fixture;
  std::set<std::string> changed_names;
  std::map<std::string, int> run_counts;
  for (int index = 0; index < 30; ++index) {
    const std::string name = std::to_string(index);
    fixture.add_trace(name, {name});
    if (random() % 2 == 0) {
      changed_names.insert(name);
    }
  }
  for (std::size_t index = 1; index <= 3; ++index) {
    fixture.policy.shard = selection::Shard(index, 3, {}, {});
    fixture.configuration = random() % 2 == 0 ? TestConfiguration() : TestConfiguration{{"culture", "fr"}};
    for (const std::string& name : fixture.select_names(changed_names)) {
      ++run_counts[name];
    }
  }
  for (const std::string& name : changed_names) {
    CHECK(run_counts[name] == 1);
  }
}

TEST_CASE_METHOD(MapFixture, "a recording is complete only if every discovered class passed in it") {
  const auto is_complete = [&] { return selection::find_latest_recording(get_traces(), {}).is_complete; };
  add_trace("", {}).discovered_classes = {{"A"}, {"B"}};
  add_trace("A", {});
  add_trace("B", {}).head = "older";
  CHECK_FALSE(is_complete());
  add_trace("B", {}).manifest = "another working tree";
  CHECK_FALSE(is_complete());
  add_trace("B", {});
  CHECK(is_complete());
  add_trace("A", {}).outcome = TraceOutcome::untraceable;
  CHECK_FALSE(is_complete());
}

TEST_CASE_METHOD(MapFixture, "a module is not pruned if an option or a rule selects one of its classes") {
  add_trace("", {}).discovered_classes = {{"A"}};
  add_trace("A", {}).duration = Seconds(2);
  const selection::Recording recording = selection::find_latest_recording(get_traces(), {});
  CHECK(selection::can_prune(policy, module, recording));
  CHECK(selection::skip_recorded_classes(recording).classes.at(0).recorded_duration == Seconds(2));
  CHECK_FALSE(selection::can_prune({.rules = {.always_run = {"A"}}}, module, recording));
  CHECK_FALSE(selection::can_prune({.run_all_option = "--all"}, module, recording));
  CHECK_FALSE(selection::can_prune(policy, {.fallback_reason = reason::FilterConflict()}, recording));
}
