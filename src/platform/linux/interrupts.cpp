#include "td/base/error.hpp"
#include "td/platform/cancellation.hpp"
#include "td/platform/process.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <atomic>
#include <csignal>

namespace td::platform {

namespace {

const int k_interrupt_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
std::atomic<bool> has_received_signal = false;

void handle_interrupt(int /*signal*/) {
  has_received_signal = true;
  cancel_waits();
}

} // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, handle_interrupt);
  }
}

void cancel_waits() {
  eventfd_write(k_interrupt_descriptor, 1);
}

void clear_cancellation() {
  eventfd_t count = 0;
  eventfd_read(k_interrupt_descriptor, &count);
  if (has_received_signal) {
    cancel_waits();
    throw Interrupted();
  }
}

void throw_if_interrupted() {
  pollfd descriptor{k_interrupt_descriptor, POLLIN, 0};
  if (poll(&descriptor, 1, 0) > 0) {
    throw Interrupted();
  }
}

int get_interrupt_descriptor() {
  return k_interrupt_descriptor;
}

} // namespace td::platform
