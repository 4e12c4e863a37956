#pragma once

#include "executor/test_executor.hpp"

#include <memory>

namespace td::execution::vstest {

// Returns a monitor that sets the class filter through MSBuild properties, and reads the results from the
// file that td's VSTest logger writes.
std::unique_ptr<RunMonitor> create_logger_monitor(RunMonitor::Context context);

} // namespace td::execution::vstest
