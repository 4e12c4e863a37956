#pragma once

#include "executor/test_executor.hpp"
#include "td/execution/module.hpp"

#include <memory>

namespace td::execution::vstest {

// Returns the executor for VSTest. `module` must outlive it.
std::unique_ptr<TestExecutor> create_console_executor(const Module& module);

} // namespace td::execution::vstest
