#pragma once

#include "td/platform/process.hpp"

#include <sys/eventfd.h>

#include <csignal>

namespace td::testing {

// Sets the interrupt state of this process, as SIGINT does.
inline void simulate_signal() {
  eventfd_write(platform::get_interrupt_descriptor(), 1);
}

inline void clear_interrupt() {
  eventfd_t signal_count = 0;
  eventfd_read(platform::get_interrupt_descriptor(), &signal_count);
}

// Terminates `child` without letting it clean up.
inline void kill_process(const platform::Child& child) {
  kill(child.get_id(), SIGKILL);
}

} // namespace td::testing
