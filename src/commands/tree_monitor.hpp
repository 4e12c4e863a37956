#pragma once

#include "td/git/repository.hpp"
#include "td/platform/directory_watcher.hpp"

#include <functional>
#include <map>

namespace td::commands {

// Detects changes to the content of the files in a working tree that git does not ignore. Its functions throw
// Error if git cannot list them.
class TreeMonitor {
public:
  // `is_excluded` accepts the relative paths whose changes do not count.
  TreeMonitor(const fs::path& directory, std::function<bool(const std::string&)> is_excluded);

  // Returns the relative paths that have changed since the previous call, waiting for at most about
  // `timeout`.
  std::vector<std::string> wait_for_changes(Seconds timeout);

private:
  std::vector<std::string> read_changes();

  git::Repository m_repository;
  std::function<bool(const std::string&)> m_is_excluded;
  platform::DirectoryWatcher m_watcher;
  std::map<std::string, Hash> m_file_ids;
  Stopwatch m_since_read;
  Seconds m_poll_interval{};
};

} // namespace td::commands
