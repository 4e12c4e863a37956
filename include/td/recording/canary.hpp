#pragma once

#include "td/model/startup.hpp"
#include "td/suite/current_build.hpp"

namespace td::recording {

// Runs the class or method of `trace`, which is among the `discovered` classes of `tests`, in a traced test
// host. Stores nothing.
CanaryRun run_canary(const execution::Module& tests, const std::vector<TestClass>& discovered,
                     const Trace& trace, fingerprint::AssemblyCache& cache);

} // namespace td::recording
