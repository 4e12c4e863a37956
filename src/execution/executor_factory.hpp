#pragma once

#include "executor/test_executor.hpp"
#include "td/execution/module.hpp"

#include <memory>

namespace td::execution {

// Returns the executor for the test runner of `module`, which must outlive it.
std::unique_ptr<TestExecutor> create_executor(const Module& module);

} // namespace td::execution
