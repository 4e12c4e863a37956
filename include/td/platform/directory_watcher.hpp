#pragma once

#include "td/base/files.hpp"
#include "td/base/time.hpp"

#include <set>

namespace td::platform {

// Notifies of changes to the entries of directories. A file system may not support that, and the system
// limits the number of directories, so a caller must also poll.
class DirectoryWatcher {
public:
  DirectoryWatcher();
  DirectoryWatcher(const DirectoryWatcher&) = delete;
  DirectoryWatcher& operator=(const DirectoryWatcher&) = delete;
  ~DirectoryWatcher();

  // Adds `directories`, without their subdirectories. A directory is watched until it is removed.
  void add_directories(const std::set<fs::path>& directories) const;
  // Returns true if an entry has changed since the previous call, or does within `timeout`.
  bool wait_for_change(Seconds timeout) const;

private:
  int m_descriptor;
};

} // namespace td::platform
