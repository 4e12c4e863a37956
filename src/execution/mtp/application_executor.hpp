#pragma once

#include "executor/test_executor.hpp"
#include "td/execution/module.hpp"

#include <memory>

namespace td::execution::mtp {

// Returns the executor for Microsoft.Testing.Platform. `module` must outlive it.
std::unique_ptr<TestExecutor> create_application_executor(const Module& module);

} // namespace td::execution::mtp
