#pragma once

#include "td/selection/ranking.hpp"

#include <set>

// Divides a ranking: into the two parts of a budgeted run, and into the batches of a fail-fast run.
namespace td::selection {

// Exactly one of the two limits is set.
struct Budget {
  std::optional<double> suite_ratio; // See Ranking::get_suite_ratio.
  std::optional<Seconds> wall_time;
};

// Ascending indices into Ranking::items.
using ItemIndices = std::vector<std::size_t>;
// Pairs of a module index and a class name. An empty name represents all classes of the module.
using BudgetedClasses = std::set<std::pair<std::size_t, std::string>>;

// Returns the required items of `ranking`, and each other item that still fits in `budget` at its turn. If
// that is none, returns the first item.
BudgetedClasses fit_budget(const Ranking& ranking, const Budget& budget);

// These two partition `ranking` if `budgeted` comes from it. If it comes from a different one, an item may be
// in both results, but is never in neither.
ItemIndices find_budgeted_items(const Ranking& ranking, const BudgetedClasses& budgeted);
ItemIndices find_remaining_items(const Ranking& ranking, const BudgetedClasses& budgeted);

RunEstimate estimate_items(const Ranking& ranking, const ItemIndices& indices);

// Partitions `indices` into a few growing batches. Each is a separate `dotnet test`, so there are only as
// many as add little to the total time. The items of each of `undivided_modules` go in one batch.
std::vector<ItemIndices> split_into_batches(const Ranking& ranking, ItemIndices indices,
                                            const std::set<std::size_t>& undivided_modules,
                                            std::size_t processor_count);

// Returns `plan` with ClassAction::defer for each class that it runs and that is in none of `indices`.
// `ranking` must be that of `plan`, or of a plan that `plan` is a restriction of.
TestPlan restrict_plan(TestPlan plan, const Ranking& ranking, const ItemIndices& indices);

// The changed methods, types and files that the items of a ranking cover. Only those of the first origin
// count.
struct ChangeCounts {
  std::size_t total = 0;
  std::size_t exercised = 0;
};

// Counts the changes of `ranking`. Those that the items at `indices` cover are exercised.
ChangeCounts count_changes(const Ranking& ranking, const ItemIndices& indices);

} // namespace td::selection
