#include "tree_monitor.hpp"

#include <algorithm>

namespace td::commands {

namespace {

// An editor saves a file in several steps, and a refactoring saves several files.
constexpr Seconds k_debounce_time{0.04};
constexpr int k_max_debounce_count = 25;
// Polling finds the files in new directories, and on file systems without notifications. It may take this
// fraction of the time.
constexpr double k_max_poll_ratio = 0.02;
constexpr Seconds k_min_poll_interval{1};

} // namespace

TreeMonitor::TreeMonitor(const fs::path& directory, std::function<bool(const std::string&)> is_excluded)
    : m_repository(directory), m_is_excluded(std::move(is_excluded)) {
  m_watcher.add_directories({m_repository.get_root()});
  read_changes();
}

std::vector<std::string> TreeMonitor::read_changes() {
  const Stopwatch stopwatch;
  std::map<std::string, Hash> file_ids;
  std::vector<std::string> paths;
  std::set<fs::path> directories;
  for (git::ManifestEntry& file : m_repository.read_manifest(git::ModifiedIds::computed)) {
    if (m_is_excluded(file.path)) {
      continue;
    }
    const auto previous = m_file_ids.extract(file.path);
    if (!previous || previous.mapped() != file.id) {
      paths.push_back(file.path);
      directories.insert((m_repository.get_root() / file.path).parent_path());
    }
    file_ids.emplace_hint(file_ids.end(), std::move(file.path), file.id);
  }
  for (const auto& [deleted_path, id] : m_file_ids) {
    paths.push_back(deleted_path);
  }
  m_file_ids = std::move(file_ids);
  m_watcher.add_directories(directories);
  m_poll_interval = std::max(k_min_poll_interval, stopwatch.get_elapsed() / k_max_poll_ratio);
  m_since_read = {};
  return paths;
}

std::vector<std::string> TreeMonitor::wait_for_changes(Seconds timeout) {
  if (m_watcher.wait_for_change(timeout)) {
    for (int count = 0; count < k_max_debounce_count && m_watcher.wait_for_change(k_debounce_time); ++count) {
    }
  } else if (m_since_read.get_elapsed() < m_poll_interval) {
    return {};
  }
  return read_changes();
}

} // namespace td::commands
