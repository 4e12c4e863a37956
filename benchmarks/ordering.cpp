// Prints the processor time in seconds to order 5,000 selected classes, apply a budget and divide the rest
// into batches. The argument is the number of changed methods that each class covers, out of ten times as
// many.

#include "td/selection/budget.hpp"

#include <cstdio>
#include <ctime>
#include <random>

using namespace td;
using namespace td::selection;

int main(int /*argument_count*/, char** arguments) {
  constexpr std::size_t k_class_count = 5000;
  const std::size_t change_count = std::stoul(arguments[1]);
  std::mt19937 random(1);
  MapContents map;
  for (std::size_t index = 0; index < change_count * 10; ++index) {
    map.dependencies.push_back(
        {.kind = DependencyKind::blocks, .key = index, .name = "Cart" + std::to_string(index) + ".Total()"});
  }
  TestPlan plan{{.action = ModuleAction::run_unfiltered, .is_validated = true}};
  for (std::size_t index = 0; index < k_class_count; ++index) {
    const std::string name = "Shop.Tests.Class" + std::to_string(index);
    map.traces.push_back({.class_name = name,
                          .test_count = 5,
                          .duration = Seconds(std::exponential_distribution(1.0)(random))});
    ClassSelection& selected = plan[0].classes.emplace_back(ClassSelection{
        {name, 5, {}, {"One", "Two", "Three", "Four", "Five"}}, ClassAction::run, reason::StaleDependency()});
    for (std::size_t change = 0; change < change_count; ++change) {
      selected.stale_dependencies.push_back(static_cast<DependencyId>(change * 10 + random() % 10));
    }
  }
  Traces traces;
  for (const Trace& trace : map.traces) {
    traces.push_back(&trace);
  }

  const std::clock_t start = std::clock();
  const CostModel costs(traces, {});
  const OriginQueries queries{[](DependencyId) { return ChangeOrigin::branch; }, {}};
  const Ranking ranking = rank_items(make_work_items(0, plan[0], map, traces, costs, queries),
                                     estimate_all_classes(plan[0], costs).get_serial_time());
  const ItemIndices remaining = find_remaining_items(ranking, fit_budget(ranking, {.suite_ratio = 0.1}));
  for (const ItemIndices& batch : split_into_batches(ranking, remaining, {}, 1)) {
    restrict_plan(plan, ranking, batch);
  }
  std::printf("%.3f\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}
