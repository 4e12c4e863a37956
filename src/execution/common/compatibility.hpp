#pragma once

// Determines whether td can record and filter a module.

#include "imports.hpp"
#include "td/execution/module.hpp"

#include <string>

namespace td::execution {

// Returns "FRAMEWORK under RUNNER".
std::string describe_framework(const FrameworkAdapter& adapter, TestRunner runner);

// Returns true if the module was built with a Microsoft.Testing.Platform before version 1.`minor`.
bool has_platform_before(const Configuration& configuration, unsigned minor);
// Returns the user's filter in `configuration` if it cannot be combined with a class filter, else "".
std::string find_unjoinable_filter(const FrameworkAdapter& adapter, const Configuration& configuration);

// Sets the `configuration` of `module`, and the `unsupported` and `unjoinable` fields that follow from it.
void set_configuration(Module& module, Configuration configuration);

} // namespace td::execution
