#pragma once

#include "td/selection/work_items.hpp"

// Orders the selected classes so that a failure is likely to come early.
namespace td::selection {

// The orders that a plan needs.
enum class Rankings : std::uint8_t {
  none,
  run, // That of the classes that this shard runs.
  // Also the one that a budget divides. It must be the same in all parts of a budgeted run, so it ignores
  // shards, canaries and the traces that budgeted runs have stored.
  run_and_budget,
};

struct Ranking {
  std::vector<WorkItem> items;
  Seconds suite_time{}; // The serial time of all classes, selected or not.

  // Returns the serial time of `estimate` as a fraction of `suite_time`. Both exclude the startup of the
  // first item's host, which even the smallest run pays.
  double get_suite_ratio(const RunEstimate& estimate) const;
  // Returns the estimate for the items that no budget defers.
  RunEstimate estimate_required_items() const;
};

// Sorts `items` by priority, and within one priority by the changes that they newly cover per second. The
// result does not depend on the order of `items`.
Ranking rank_items(std::vector<WorkItem> items, Seconds suite_time);

// Sets the members of the items of `ranking` that depend on their order.
void accumulate_times(Ranking& ranking);

} // namespace td::selection
