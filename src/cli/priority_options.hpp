#pragma once

#include "td/commands/options.hpp"

namespace CLI {
class App;
}

namespace td::cli {

// Adds --budget and --remaining to `command`, and --fail-fast if it has --shadow, which excludes all three.
void add_priority_options(CLI::App& command, commands::PriorityOptions& options);

// Sets the budget of `options` to `text`, such as "10%" or "5m". Returns false if `text` is not a budget.
bool parse_budget(std::string_view text, commands::PriorityOptions& options);

// Completes the budget options of `options` from `plan_file`, which may be empty. Throws UsageError if they
// are incomplete or contradict the plan.
void resolve_priority_options(const fs::path& plan_file, commands::Options& options);

} // namespace td::cli
