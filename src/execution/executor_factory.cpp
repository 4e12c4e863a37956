#include "executor_factory.hpp"

#include "common/imports.hpp"
#include "mtp/application_executor.hpp"
#include "vstest/console_executor.hpp"

namespace td::execution {

std::unique_ptr<TestExecutor> create_executor(const Module& module) {
  return module.configuration->runner == TestRunner::vstest ? vstest::create_console_executor(module)
                                                            : mtp::create_application_executor(module);
}

} // namespace td::execution
