#include "map_fixture.hpp"
#include "td/selection/shared_process.hpp"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>

using namespace td;
using namespace td::selection;
using testing::MapFixture;
using testing::Names;

namespace {

struct RankingFixture : MapFixture {
  std::set<std::string> base_names; // The dependencies and the classes that the base has changed.

  void add_class(const std::string& class_name, const Names& methods, double seconds = 1) {
    add_trace(class_name, methods).duration = Seconds(seconds);
  }

  OriginQueries make_queries() const {
    const auto find_origin = [this](const std::string& name) {
      return base_names.contains(name) ? ChangeOrigin::base : ChangeOrigin::branch;
    };
    return {[=, this](DependencyId id) { return find_origin(map.dependencies[id].name); }, find_origin};
  }

  Ranking rank_selection(const ModuleSelection& selection) const {
    const CostModel costs(get_traces(), configuration);
    return rank_items(make_work_items(0, selection, map, get_traces(), costs, make_queries()),
                      estimate_all_classes(selection, costs).get_serial_time());
  }

  Names rank_names(const std::set<std::string>& changed_names) {
    Names names;
    for (const WorkItem& item : rank_selection(select_tests(changed_names)).items) {
      names.insert(names.end(), item.class_names.begin(), item.class_names.end());
    }
    return names;
  }
};

ItemIndices list_all_items(const Ranking& ranking) {
  ItemIndices indices(ranking.items.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Returns `count` items in three modules. Some have two classes, and some are required.
std::vector<WorkItem> make_random_items(std::mt19937& random, std::size_t count) {
  std::vector<WorkItem> items;
  for (std::size_t index = 0; index < count; ++index) {
    const Seconds duration(std::exponential_distribution(0.5)(random) + 0.001);
    WorkItem item{.module = random() % 3,
                  .class_names = {"C" + std::to_string(index)},
                  .priority = static_cast<Priority>(random() % 5),
                  .is_required = random() % 20 == 0,
                  .cost = {Seconds(1), Seconds(random() % 3), duration, duration, duration}};
    if (random() % 10 == 0) {
      item.class_names.push_back("D" + std::to_string(index));
    }
    for (std::size_t change_count = random() % 4; change_count > 0; --change_count) {
      item.changes.push_back({random() % 10, static_cast<DependencyId>(random() % 30)});
    }
    items.push_back(std::move(item));
  }
  return items;
}

Ranking rank_whole_suite(std::vector<WorkItem> items) {
  Ranking ranking{std::move(items)};
  return rank_items(ranking.items, estimate_items(ranking, list_all_items(ranking)).get_serial_time());
}

Ranking make_uniform_ranking(std::size_t count, double seconds) {
  std::vector<WorkItem> items;
  items.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    items.push_back({.class_names = {std::to_string(index)},
                     .cost = {Seconds(0.5), {}, Seconds(seconds), Seconds(seconds), Seconds(seconds)}});
  }
  return rank_whole_suite(std::move(items));
}

std::vector<std::size_t> get_batch_sizes(const Ranking& ranking,
                                         const std::set<std::size_t>& undivided_modules = {}) {
  std::vector<std::size_t> sizes;
  for (const ItemIndices& batch :
       split_into_batches(ranking, list_all_items(ranking), undivided_modules, 1)) {
    sizes.push_back(batch.size());
  }
  return sizes;
}

} // namespace

TEST_CASE_METHOD(RankingFixture, "edited tests, failures and the branch come first, and the base last") {
  add_class("Base", {"Old.Run()"}, 0.001);
  add_trace("Flaky", {}).outcome = TraceOutcome::flaky;
  add_class("Branch", {"Cart.Total()", "Old.Run()"});
  add_trace("Failed", {"Cart.Total()"}).outcome = TraceOutcome::failed;
  add_class("Failed", {"Cart.Total()"}, 5);
  add_class("Shop.Edited+Nested", {"Edited.Nested.Test()"}, 9);
  add_class("EditedOnBase", {"EditedOnBase.Test()"});
  module.classes.push_back({.name = "New"});
  base_names = {"Old.Run()", "EditedOnBase.Test()"};
  CHECK(rank_names({"Old.Run()", "Cart.Total()", "Edited.Nested.Test()", "EditedOnBase.Test()"}) ==
        Names{"Shop.Edited+Nested", "New", "Failed", "Branch", "Flaky", "Base", "EditedOnBase"});
}

TEST_CASE_METHOD(RankingFixture,
                 "a class with an uncovered change precedes a quicker one with a covered change") {
  add_class("A", {"x"}, 1);
  add_class("B", {"x"}, 1.1);
  add_class("C", {"y"}, 2);
  add_class("D", {"y"}, 60);
  CHECK(rank_names({"x", "y"}) == Names{"A", "C", "B", "D"});
  const Ranking ranking = rank_selection(select_tests({"x", "y"}));
  CHECK(ranking.items[1].new_subject_count == 1);
  CHECK(ranking.items[2].new_subject_count == 0);
  CHECK(count_changes(ranking, {0, 2}).exercised == 1);
  CHECK(count_changes(ranking, {0, 2}).total == 2);
}

TEST_CASE_METHOD(RankingFixture, "a class that is named after the changed type precedes a quicker one") {
  add_class("Shop.CheckoutTests", {"new Cart()"}, 1);
  add_class("Shop.CartTests", {"new Cart()"}, 1.5);
  CHECK(rank_names({"new Cart()"}) == Names{"Shop.CartTests", "Shop.CheckoutTests"});
}

TEST_CASE("a started host is used before another one is started") {
  const auto make_item = [](std::size_t module, const char* name, double seconds) {
    return WorkItem{
        .module = module, .class_names = {name}, .cost = {.startup = Seconds(5), .serial = Seconds(seconds)}};
  };
  const Ranking ranking =
      rank_items({make_item(0, "A", 1), make_item(1, "B", 2), make_item(0, "C", 3)}, Seconds(16));
  CHECK(ranking.items[1].class_names == Names{"C"});
  CHECK(ranking.items[1].suite_ratio == Approx(4.0 / 11));
}

TEST_CASE_METHOD(RankingFixture, "the classes of an order-dependent module are one item") {
  add_class("A", {"x"});
  add_class("B", {});
  map.traces.back().is_order_dependent = true;
  const Ranking ranking = rank_selection(select_tests({"x"}));
  REQUIRE(ranking.items.size() == 1);
  CHECK(ranking.items[0].class_names == Names{"A", "B"});
}

TEST_CASE_METHOD(RankingFixture, "classes that share changed state run together in the last part of a run") {
  for (const char* name : {"A", "B", "C", "D"}) {
    add_class(name, {"x"});
  }
  TestPlan plan{select_tests({"x"})};
  CHECK(find_shared_process_modules(plan).empty());
  plan[0].classes[1].needs_shared_process = true;
  const std::set<std::size_t> modules = find_shared_process_modules(plan);
  const Ranking ranking = rank_selection(plan[0]);
  CHECK(add_module_items(ranking, modules, {3}) == ItemIndices{0, 1, 2, 3});
  CHECK(add_module_items(ranking, modules, {}).empty());
  std::vector<ItemIndices> batches{{0}, {1}, {2, 3}};
  CHECK(repeat_in_last_batch(ranking, {}, batches).empty());
  CHECK(batches.size() == 3);
  CHECK(repeat_in_last_batch(ranking, modules, batches) == std::set<std::size_t>{0});
  CHECK(batches == std::vector<ItemIndices>{{0}, {0, 1, 2, 3}});
}

TEST_CASE_METHOD(RankingFixture, "a class inherits the origin of the class that makes it run") {
  add_class("A", {"x"});
  add_class("B", {});
  map.traces.back().is_order_dependent = true;
  module.classes.push_back({.name = "NewOnBase"});
  base_names = {"x", "NewOnBase"};
  CHECK(std::ranges::count(find_class_origins(select_tests({"x"}), make_queries()), ChangeOrigin::base) == 3);
  base_names = {"NewOnBase"};
  CHECK(std::ranges::count(find_class_origins(select_tests({"x"}), make_queries()), ChangeOrigin::base) == 1);
}

TEST_CASE_METHOD(RankingFixture,
                 "a budget never defers a new class, an alwaysRun class or an unrecorded module") {
  add_class("Always", {}, 100);
  add_class("Stale", {"x"}, 100);
  module.classes.push_back({.name = "New"});
  policy.rules.always_run = {"Always"};
  const Budget budget{.wall_time = Seconds(1)};
  CHECK(fit_budget(rank_selection(select_tests({"x"})), budget) ==
        BudgetedClasses{{0, "Always"}, {0, "New"}});

  policy.has_map = false;
  const TestPlan plan{select_tests({"x"})};
  const Ranking ranking = rank_selection(plan[0]);
  const BudgetedClasses budgeted = fit_budget(ranking, budget);
  CHECK(restrict_plan(plan, ranking, find_budgeted_items(ranking, budgeted))[0].action ==
        ModuleAction::run_unfiltered);
  CHECK(restrict_plan(plan, ranking, find_remaining_items(ranking, budgeted))[0].action ==
        ModuleAction::skip);
}

TEST_CASE_METHOD(RankingFixture,
                 "a budget passes over a class that does not fit, and includes at least one") {
  add_class("Edited", {"Edited.Test()"}, 50);
  add_class("Quick", {"x"}, 1);
  add_class("Slow", {"x"}, 49);
  const TestPlan plan{select_tests({"Edited.Test()", "x"})};
  const Ranking ranking = rank_selection(plan[0]);
  CHECK(fit_budget(ranking, {.suite_ratio = 0.1}) == BudgetedClasses{{0, "Quick"}});
  CHECK(fit_budget(ranking, {.suite_ratio = 0.001}) == BudgetedClasses{{0, "Edited"}});
  CHECK(fit_budget(ranking, {.suite_ratio = 1}).size() == 3);
  CHECK(fit_budget(ranking, {.wall_time = Seconds(54)}).size() == 2);

  const ModuleSelection restricted = restrict_plan(plan, ranking, {1})[0];
  CHECK(restricted.action == ModuleAction::run_classes);
  CHECK(restricted.includes_class("Quick"));
  CHECK(restricted.classes[0].action == ClassAction::defer);
  CHECK(restrict_plan(plan, ranking, {0, 1, 2})[0].action == ModuleAction::run_unfiltered);
}

TEST_CASE_METHOD(RankingFixture, "a class that failed in a budgeted run is in the next one") {
  add_class("A", {"x"});
  Trace& failure = add_trace("A", {});
  failure.outcome = TraceOutcome::failed;
  failure.is_from_budgeted_run = true;
  CHECK(find_budgeted_items(rank_selection(select_tests({"x"})), {}) == ItemIndices{0});
}

TEST_CASE_METHOD(RankingFixture, "a budgeted run is no recording, but its failure prevents pruning") {
  add_trace("", {}).discovered_classes = {{.name = "A"}};
  add_class("A", {});
  Trace& discovery = add_trace("", {});
  discovery.is_from_budgeted_run = true;
  discovery.manifest = "other";
  CHECK(find_latest_recording(get_traces(), configuration).is_complete);
  Trace& failure = add_trace("A", {});
  failure.is_from_budgeted_run = true;
  failure.outcome = TraceOutcome::failed;
  CHECK_FALSE(find_latest_recording(get_traces(), configuration).is_complete);
}

TEST_CASE("the budgeted and the remaining items partition the selection") {
  std::mt19937 random(18);
  for (int round = 0; round < 200; ++round) {
    std::vector<WorkItem> items = make_random_items(random, 1 + random() % 40);
    const Budget budget = round % 2 == 0
                              ? Budget{.suite_ratio = static_cast<double>(random() % 100 + 1) / 100}
                              : Budget{.wall_time = Seconds(random() % 60 + 1)};
    const Ranking first = rank_whole_suite(items);
    // The second run computes its order again, from the classes in another sequence.
    std::ranges::shuffle(items, random);
    const Ranking second = rank_items(items, first.suite_time);
    const ItemIndices budgeted = find_budgeted_items(first, fit_budget(first, budget));
    std::multiset<Names> executed;
    for (const std::size_t index : budgeted) {
      executed.insert(first.items[index].class_names);
    }
    for (const std::size_t index : find_remaining_items(second, fit_budget(second, budget))) {
      executed.insert(second.items[index].class_names);
    }
    REQUIRE(executed.size() == items.size());
    REQUIRE(std::ranges::all_of(items,
                                [&](const WorkItem& item) { return executed.count(item.class_names) == 1; }));

    // The budget that an item reports includes it.
    const WorkItem& item = first.items[random() % items.size()];
    REQUIRE(
        fit_budget(first, {.suite_ratio = item.suite_ratio}).contains({item.module, item.class_names[0]}));
    REQUIRE(fit_budget(first, {.wall_time = item.wall_time}).contains({item.module, item.class_names[0]}));
    // An item that is not required is added only if it fits, or if it is the only one.
    if (budget.wall_time && budgeted.size() > 1 &&
        !std::ranges::all_of(budgeted, [&](std::size_t index) { return first.items[index].is_required; })) {
      REQUIRE(estimate_items(first, budgeted).get_wall_time() <= *budget.wall_time + Seconds(1e-9));
    }
  }
}

TEST_CASE("with a budget from another selection, no item is in neither run") {
  std::mt19937 random(19);
  for (int round = 0; round < 100; ++round) {
    const BudgetedClasses budgeted =
        fit_budget(rank_whole_suite(make_random_items(random, 30)), {.suite_ratio = 0.5});
    const Ranking ranking = rank_whole_suite(make_random_items(random, 30));
    ItemIndices executed;
    std::ranges::set_union(find_budgeted_items(ranking, budgeted), find_remaining_items(ranking, budgeted),
                           std::back_inserter(executed));
    REQUIRE(executed == list_all_items(ranking));
  }
}

TEST_CASE("batches partition the items, and keep an undivided module together") {
  std::mt19937 random(20);
  for (int round = 0; round < 100; ++round) {
    const Ranking ranking = rank_whole_suite(make_random_items(random, 1 + random() % 100));
    ItemIndices executed;
    std::size_t undivided_batch_count = 0;
    for (const ItemIndices& batch : split_into_batches(ranking, list_all_items(ranking), {1}, 2)) {
      REQUIRE_FALSE(batch.empty());
      executed.insert(executed.end(), batch.begin(), batch.end());
      undivided_batch_count +=
          std::ranges::any_of(batch, [&](std::size_t index) { return ranking.items[index].module == 1; }) ? 1
                                                                                                          : 0;
    }
    std::ranges::sort(executed);
    REQUIRE(executed == list_all_items(ranking));
    REQUIRE(undivided_batch_count <= 1);
  }
}

TEST_CASE("a longer run has more batches") {
  using Sizes = std::vector<std::size_t>;
  CHECK(get_batch_sizes(make_uniform_ranking(0, 1)).empty());
  CHECK(get_batch_sizes(make_uniform_ranking(110, 0.001)) == Sizes{110});
  CHECK(get_batch_sizes(make_uniform_ranking(110, 0.1)) == Sizes{5, 105});
  CHECK(get_batch_sizes(make_uniform_ranking(110, 0.5)) == Sizes{5, 22, 83});
  CHECK(get_batch_sizes(make_uniform_ranking(110, 10)) == Sizes{1, 4, 22, 83});
  CHECK(get_batch_sizes(make_uniform_ranking(110, 10), {0}) == Sizes{110});
}
