#pragma once

#include "common/imports.hpp"
#include "executor/test_executor.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace td::execution::mtp {

// Returns a monitor that adds the class filter to the application's arguments, and reads the results from its
// pipe. It calls `discover_tests` at most once, possibly on another thread.
std::unique_ptr<RunMonitor> create_pipe_monitor(RunMonitor::Context context,
                                                std::function<std::vector<TestCase>()> discover_tests);

} // namespace td::execution::mtp
