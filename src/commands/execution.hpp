#pragma once

#include "td/commands/session.hpp"

namespace td::commands {

// Runs each of `batches`, which partition the classes that `plan` runs, and adds the results to `run`. Stops
// after a batch with a failure. Returns the number of batches that ran.
std::size_t execute_batches(Session& session, const TestPlan& plan, const std::vector<TestPlan>& batches,
                            report::Run& run, publish::Reporter& reporter);

} // namespace td::commands
