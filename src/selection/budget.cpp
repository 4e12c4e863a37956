#include "td/selection/budget.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace td::selection {

namespace {

// The fractions of the test time after which a batch may end, the most useful first.
constexpr std::array k_batch_end_ratios{0.05, 0.25, 0.01};
// The batches together may take this much longer than a single run.
constexpr double k_max_batch_overhead = 0.1;
// Two batches are worth a larger overhead if a failure in the first saves at least this fraction of the run.
constexpr double k_min_early_exit_saving = 0.4;

bool contains_class(const BudgetedClasses& budgeted, std::size_t module, const std::string& class_name) {
  return budgeted.contains({module, class_name}) || budgeted.contains({module, ""});
}

template <typename Predicate>
ItemIndices find_items(const Ranking& ranking, const Predicate& matches) {
  ItemIndices indices;
  for (std::size_t index = 0; index < ranking.items.size(); ++index) {
    if (matches(ranking.items[index])) {
      indices.push_back(index);
    }
  }
  return indices;
}

// Moves the items of each of `modules` directly behind its first one.
void gather_modules(const Ranking& ranking, const std::set<std::size_t>& modules, ItemIndices& indices) {
  for (const std::size_t module : modules) {
    const auto is_in_module = [&](std::size_t index) { return ranking.items[index].module == module; };
    std::stable_partition(std::ranges::find_if(indices, is_in_module), indices.end(), is_in_module);
  }
}

// `ends` has the size of each prefix of `indices` after which a batch ends.
std::vector<ItemIndices> split_at(const ItemIndices& indices, std::set<std::size_t> ends) {
  ends.insert(indices.size());
  std::vector<ItemIndices> batches;
  auto begin = indices.begin();
  for (const std::size_t size : ends) {
    const auto end = indices.begin() + static_cast<std::ptrdiff_t>(size);
    std::ranges::sort(batches.emplace_back(begin, end));
    begin = end;
  }
  return batches;
}

} // namespace

BudgetedClasses fit_budget(const Ranking& ranking, const Budget& budget) {
  BudgetedClasses budgeted;
  const auto add_item = [&](const WorkItem& item) {
    for (const std::string& class_name : item.class_names) {
      budgeted.emplace(item.module, class_name);
    }
  };
  RunEstimate estimate = ranking.estimate_required_items();
  for (const WorkItem& item : ranking.items) {
    if (item.is_required) {
      add_item(item);
      continue;
    }
    RunEstimate extended = estimate;
    extended.add_classes(item.module, item.cost);
    if (budget.suite_ratio ? ranking.get_suite_ratio(extended) <= *budget.suite_ratio
                           : extended.get_wall_time() <= *budget.wall_time) {
      estimate = std::move(extended);
      add_item(item);
    }
  }
  if (budgeted.empty() && !ranking.items.empty()) {
    add_item(ranking.items.front());
  }
  return budgeted;
}

ItemIndices find_budgeted_items(const Ranking& ranking, const BudgetedClasses& budgeted) {
  return find_items(ranking, [&](const WorkItem& item) {
    return item.is_required || item.has_failed_in_budgeted_run ||
           std::ranges::any_of(item.class_names, [&](const std::string& class_name) {
             return contains_class(budgeted, item.module, class_name);
           });
  });
}

ItemIndices find_remaining_items(const Ranking& ranking, const BudgetedClasses& budgeted) {
  return find_items(ranking, [&](const WorkItem& item) {
    return !std::ranges::all_of(item.class_names, [&](const std::string& class_name) {
      return contains_class(budgeted, item.module, class_name);
    });
  });
}

RunEstimate estimate_items(const Ranking& ranking, const ItemIndices& indices) {
  RunEstimate estimate;
  for (const std::size_t index : indices) {
    estimate.add_classes(ranking.items[index].module, ranking.items[index].cost);
  }
  return estimate;
}

std::vector<ItemIndices> split_into_batches(const Ranking& ranking, ItemIndices indices,
                                            const std::set<std::size_t>& undivided_modules,
                                            std::size_t processor_count) {
  if (indices.empty()) {
    return {};
  }
  gather_modules(ranking, undivided_modules, indices);
  // Pairs of the size of a prefix after which a batch may end, and its time without the first host's startup.
  std::vector<std::pair<std::size_t, Seconds>> prefixes;
  RunEstimate estimate;
  const Seconds startup = ranking.items[indices.front()].cost.startup;
  for (std::size_t size = 1; size <= indices.size(); ++size) {
    const WorkItem& item = ranking.items[indices[size - 1]];
    estimate.add_classes(item.module, item.cost);
    if (size < indices.size() &&
        (ranking.items[indices[size]].module != item.module || !undivided_modules.contains(item.module))) {
      prefixes.emplace_back(size, estimate.get_serial_time() - startup);
    }
  }
  const Seconds single_run_time = estimate.get_wall_time(processor_count);
  const auto estimate_batch = [&](const ItemIndices& batch) {
    return estimate_items(ranking, batch).get_wall_time(processor_count);
  };
  std::set<std::size_t> ends;
  for (std::size_t index = 0; index < k_batch_end_ratios.size() && !prefixes.empty(); ++index) {
    const Seconds max_time = (estimate.get_serial_time() - startup) * k_batch_end_ratios[index];
    const auto longer = std::ranges::find_if(prefixes.begin() + 1, prefixes.end(),
                                             [&](const auto& prefix) { return prefix.second > max_time; });
    std::set<std::size_t> extended_ends = ends;
    extended_ends.insert(std::prev(longer)->first);
    const std::vector<ItemIndices> batches = split_at(indices, extended_ends);
    Seconds total_time{};
    for (const ItemIndices& batch : batches) {
      total_time += estimate_batch(batch);
    }
    if (total_time <= single_run_time * (1 + k_max_batch_overhead) ||
        (ends.empty() &&
         estimate_batch(batches.front()) <= single_run_time * (1 - k_min_early_exit_saving))) {
      ends = std::move(extended_ends);
    }
  }
  return split_at(indices, ends);
}

TestPlan restrict_plan(TestPlan plan, const Ranking& ranking, const ItemIndices& indices) {
  std::vector<std::set<std::string_view>> included_classes(plan.size());
  for (const std::size_t index : indices) {
    const WorkItem& item = ranking.items[index];
    included_classes[item.module].insert(item.class_names.begin(), item.class_names.end());
  }
  for (std::size_t module = 0; module < plan.size(); ++module) {
    const std::set<std::string_view>& included = included_classes[module];
    for (ClassSelection& test_class : plan[module].classes) {
      if (test_class.action == ClassAction::run && !included.contains("") &&
          !included.contains(test_class.test_class.name)) {
        test_class.action = ClassAction::defer;
        plan[module].action = ModuleAction::run_classes;
      }
    }
    if (included.empty()) {
      plan[module].action = ModuleAction::skip;
    }
  }
  return plan;
}

ChangeCounts count_changes(const Ranking& ranking, const ItemIndices& indices) {
  ChangeOrigin origin = ChangeOrigin::base;
  for (const WorkItem& item : ranking.items) {
    origin = item.changes.empty() ? origin : std::min(origin, item.origin);
  }
  const auto count_subjects = [&](const ItemIndices& counted_indices) {
    std::unordered_set<Hash> subjects;
    for (const std::size_t index : counted_indices) {
      for (const CoveredChange& change : ranking.items[index].changes) {
        if (ranking.items[index].origin == origin) {
          subjects.insert(change.subject);
        }
      }
    }
    return subjects.size();
  };
  return {count_subjects(find_items(ranking, [](const WorkItem&) { return true; })), count_subjects(indices)};
}

} // namespace td::selection
