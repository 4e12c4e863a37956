#include "td/selection/shared_process.hpp"

#include <algorithm>

namespace td::selection {

namespace {

std::set<std::size_t> find_spread_modules(const Ranking& ranking, const std::set<std::size_t>& modules,
                                          const std::vector<ItemIndices>& batches) {
  std::set<std::size_t> spread_modules = modules;
  std::erase_if(spread_modules, [&](std::size_t module) {
    return std::ranges::count_if(batches, [&](const ItemIndices& batch) {
             return std::ranges::any_of(
                 batch, [&](std::size_t index) { return ranking.items[index].module == module; });
           }) < 2;
  });
  return spread_modules;
}

} // namespace

std::set<std::size_t> find_shared_process_modules(const TestPlan& plan) {
  const auto shares_changed_state = [](const ClassSelection& test_class) {
    return test_class.action == ClassAction::run && test_class.needs_shared_process;
  };
  std::set<std::size_t> modules;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    if (std::ranges::any_of(plan[module].classes, shares_changed_state)) {
      modules.insert(module);
    }
  }
  return modules;
}

ItemIndices add_module_items(const Ranking& ranking, const std::set<std::size_t>& modules,
                             const ItemIndices& indices) {
  std::set<std::size_t> started_modules;
  for (const std::size_t index : indices) {
    started_modules.insert(ranking.items[index].module);
  }
  std::set<std::size_t> extended(indices.begin(), indices.end());
  for (std::size_t index = 0; index < ranking.items.size(); ++index) {
    if (const std::size_t module = ranking.items[index].module;
        modules.contains(module) && started_modules.contains(module)) {
      extended.insert(index);
    }
  }
  return {extended.begin(), extended.end()};
}

std::set<std::size_t> repeat_in_last_batch(const Ranking& ranking, const std::set<std::size_t>& modules,
                                           std::vector<ItemIndices>& batches) {
  if (find_spread_modules(ranking, modules, batches).empty()) {
    return {};
  }
  // The last batch but one is too large to repeat, unless it is the first.
  if (batches.size() > 2) {
    const ItemIndices last_batch = std::move(batches.back());
    batches.pop_back();
    batches.back().insert(batches.back().end(), last_batch.begin(), last_batch.end());
  }
  std::set<std::size_t> spread_modules = find_spread_modules(ranking, modules, batches);
  for (std::size_t index = 0; index + 1 < batches.size(); ++index) {
    std::ranges::copy_if(batches[index], std::back_inserter(batches.back()), [&](std::size_t item) {
      return spread_modules.contains(ranking.items[item].module);
    });
  }
  std::ranges::sort(batches.back());
  return spread_modules;
}

} // namespace td::selection
