#pragma once

#include <string>

namespace td::platform {

// Returns the host name of this machine, or "unknown".
std::string get_machine_name();

// Returns the name of the effective user, or the numeric user ID if it has no name, as is common in
// containers.
std::string get_user_name();

// Makes a write to a closed pipe fail instead of terminating this process.
void ignore_broken_pipes();

} // namespace td::platform
