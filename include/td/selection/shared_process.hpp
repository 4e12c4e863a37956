#pragma once

#include "td/selection/budget.hpp"

// If changed code may leave state behind that another selected class reads, a run passes only after those
// classes have run in one process. A failure of one alone counts too, so the best ones may run earlier as
// well.
namespace td::selection {

// Returns the indices of the modules of `plan` whose selected classes must run in one process.
std::set<std::size_t> find_shared_process_modules(const TestPlan& plan);

// Returns `indices` with all items of each of `modules` that has an item among them.
ItemIndices add_module_items(const Ranking& ranking, const std::set<std::size_t>& modules,
                             const ItemIndices& indices);

// Changes `batches` so that the last one has all items of each of `modules` that is spread over several.
// Returns those modules, some of whose items may now be in two batches.
std::set<std::size_t> repeat_in_last_batch(const Ranking& ranking, const std::set<std::size_t>& modules,
                                           std::vector<ItemIndices>& batches);

} // namespace td::selection
