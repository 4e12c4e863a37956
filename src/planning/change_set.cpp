#include "td/planning/change_set.hpp"

#include "td/base/error.hpp"

#include <fmt/core.h>

namespace td::planning {

ChangeSet::ChangeSet(const suite::TestSuite& suite, const MapContents& map, std::string base,
                     std::vector<std::string> extra_paths)
    : m_suite(suite), m_map(map), m_base(std::move(base)), m_extra_paths(std::move(extra_paths)) {
  try {
    m_working_tree = suite.read_manifest();
    if (m_base.empty()) {
      m_base = suite.repository.find_default_base();
    }
    if (m_base.empty()) {
      throw Error("no base was found; name one with --base");
    }
    m_branch_changes = adjust_paths(suite.repository.list_changes_since_merge_base(m_base, *m_working_tree));
  } catch (const Error& error) {
    if (m_working_tree) {
      m_branch_error = error.what();
    } else {
      m_warnings.push_back(fmt::format(
          "Every project is built and checked, since git cannot list the changed files: {}.", error.what()));
    }
  }
}

std::vector<std::string> ChangeSet::adjust_paths(std::vector<std::string> paths) const {
  std::erase_if(paths, [&](const std::string& path) { return m_suite.is_map_file(path); });
  paths.insert(paths.end(), m_extra_paths.begin(), m_extra_paths.end());
  return paths;
}

selection::ChangedPaths ChangeSet::find_changes_since(const Trace* discovery) {
  if (discovery == nullptr || !m_working_tree) {
    return std::nullopt;
  }
  const auto manifest = m_map.metadata.find(discovery->manifest);
  const bool is_missing = manifest == m_map.metadata.end();
  const auto [entry, is_new] = m_changes_by_manifest.try_emplace(is_missing ? "" : manifest->first);
  if (is_new) {
    try {
      if (is_missing) {
        throw Error("the map does not list the files of its recording");
      }
      entry->second =
          adjust_paths(git::compare_manifests(git::unpack_manifest(manifest->second), *m_working_tree));
    } catch (const Error& error) {
      m_warnings.push_back(fmt::format(
          "More projects are built and checked until the next `td record`, since {}.", error.what()));
    }
  }
  return entry->second;
}

selection::ChangedPaths ChangeSet::find_changes_under_test(const Trace* discovery) {
  return m_branch_changes && m_branch_changes->empty() ? find_changes_since(discovery) : m_branch_changes;
}

} // namespace td::planning
