#pragma once

#include "td/platform/process.hpp"

#include <string>
#include <vector>

namespace td::platform {

// Runs `command`, which is a program followed by its arguments, and waits for it to exit. Unlike a Child, it
// inherits the standard streams and the process group of the caller. Throws Error if it cannot be started.
ProcessExit run_attached_process(std::vector<std::string> command);

} // namespace td::platform
