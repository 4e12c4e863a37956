#pragma once

#include "td/selection/budget.hpp"
#include "td/selection/shards.hpp"

namespace td::commands {

// The options --fail-fast, --budget and --remaining.
struct PriorityOptions {
  bool fails_fast = false;
  std::optional<selection::Budget> budget;
  std::string budget_text; // The normalized form of `budget`, such as "10%" or "90s".
  bool is_remaining = false;
  // If set, the classes within the budget according to the --plan file. An empty name represents all classes
  // of a module.
  std::optional<std::vector<selection::PlannedClass>> budgeted_classes;
};

} // namespace td::commands
