#pragma once

#include <sys/types.h>

namespace td::platform {

// Adds `group` to the process groups that the ProcessReaper kills if td is killed.
void register_process_group(pid_t group);
void unregister_process_group(pid_t group);

// Kills `group`, and removes the diagnostic pipes of its .NET processes from the system's temporary
// directory.
void kill_process_group(pid_t group);

} // namespace td::platform
