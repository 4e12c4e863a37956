#include "td/platform/directory_watcher.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace td::platform {

DirectoryWatcher::DirectoryWatcher() : m_descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {}

DirectoryWatcher::~DirectoryWatcher() {
  close(m_descriptor);
}

void DirectoryWatcher::add_directories(const std::set<fs::path>& directories) const {
  for (const fs::path& directory : directories) {
    inotify_add_watch(m_descriptor, directory.c_str(), IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE);
  }
}

bool DirectoryWatcher::wait_for_change(Seconds timeout) const {
  pollfd descriptor{m_descriptor, POLLIN, 0};
  poll(&descriptor, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count()));
  bool has_events = false;
  for (std::array<char, 4096> events{}; read(m_descriptor, events.data(), events.size()) > 0;) {
    has_events = true;
  }
  return has_events;
}

} // namespace td::platform
