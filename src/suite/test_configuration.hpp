#pragma once

#include "td/execution/module.hpp"
#include "td/model/trace.hpp"

namespace td::suite {

// Returns the settings of `module` together with those of this machine: the operating system, the runtime and
// its variables, the culture and the time zone.
TestConfiguration get_test_configuration(const execution::Module& module);

} // namespace td::suite
