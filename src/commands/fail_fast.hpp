#pragma once

#include "td/commands/planned_run.hpp"

// The steps of `td test --fail-fast`.
namespace td::commands {

struct Batches {
  std::vector<selection::ItemIndices> items;
  // The modules whose classes all run in the last batch, including those that have run before.
  std::set<std::size_t> repeated_modules;
};

// Divides the scheduled items of `planned`. Adds a note to `planned.run` for each module that must not be
// divided.
Batches plan_batches(const Session& session, PlannedRun& planned);

// Returns a message with the sizes of `batches`.
std::string describe_batches(const PlannedRun& planned, const Batches& batches);

// Runs `batches` up to the first one with a failure, and reports the classes of the later ones as not run.
void execute_until_failure(Session& session, const Batches& batches, PlannedRun& planned,
                           publish::Reporter& reporter);

} // namespace td::commands
