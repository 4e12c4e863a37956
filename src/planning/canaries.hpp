#pragma once

#include "td/planning/planner.hpp"

namespace td::planning {

// Runs the canaries of `selection`, which is that of the module at index `module`, and gives their groups'
// traces reasons in `validator`. Appends a message for each canary to `notes`. Returns false if there is
// none.
bool run_canaries(std::size_t module, const ModuleSelection& selection, const RunCanary& run_canary,
                  selection::TraceValidator& validator, std::vector<std::string>& notes);

} // namespace td::planning
