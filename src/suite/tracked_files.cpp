#include "tracked_files.hpp"

#include "td/base/error.hpp"

#include <algorithm>

namespace td::suite {

namespace {

// Returns true if `predicate` accepts `path` or a directory above it.
template <typename Predicate>
bool matches_path_or_parent(std::string path, const Predicate& predicate) {
  while (!predicate(path)) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string::npos) {
      return false;
    }
    path.resize(slash);
  }
  return true;
}

bool is_under_any(const std::set<std::string>& directories, const std::string& path) {
  return matches_path_or_parent(path,
                                [&](const std::string& parent) { return directories.contains(parent); });
}

} // namespace

TrackedFiles::TrackedFiles(const git::Repository& repository, const msbuild::Workspace& workspace)
    : m_root(repository.get_root()) {
  try {
    m_tracked = repository.list_tracked_files();
  } catch (const Error&) {
    m_tracked.clear();
  }
  for (const msbuild::Project& project : workspace.projects) {
    m_product_directories.insert(project.product_directories.begin(), project.product_directories.end());
  }
}

bool TrackedFiles::is_tracked(const std::string& path) const {
  if (path == "." || matches_path_or_parent(path, [&](const std::string& parent) {
        return std::ranges::binary_search(m_tracked, parent);
      })) {
    return true;
  }
  const auto next = std::ranges::lower_bound(m_tracked, path + "/");
  return next != m_tracked.end() && next->starts_with(path + "/");
}

bool TrackedFiles::has_untracked_input(const msbuild::Project& project) {
  // A listed file that is absent may have been present at the recording. The exception is .globalconfig,
  // which the SDK lists for every directory whether it exists or not.
  const auto is_untracked = [&](const std::string& path) {
    return !is_tracked(path) && (!path.ends_with(".globalconfig") || fs::exists(m_root / path));
  };
  return std::ranges::any_of(project.sources, is_untracked) ||
         std::ranges::any_of(project.build_files, is_untracked) ||
         std::ranges::any_of(project.copied, is_untracked) ||
         std::ranges::any_of(project.globs,
                             [&](const std::string& glob) { return matches_untracked_file(project, glob); });
}

bool TrackedFiles::matches_untracked_file(const msbuild::Project& project, const std::string& glob) {
  if (is_under_any(project.product_directories, glob)) {
    return false;
  }
  // The products of another project may not be built yet.
  if (is_under_any(m_product_directories, glob)) {
    return true;
  }
  const std::size_t wildcard = glob.find_first_of("*?");
  if (wildcard == std::string::npos) {
    std::error_code error;
    return !is_tracked(glob) && fs::exists(m_root / glob, error);
  }
  const std::string directory = fs::path(glob.substr(0, wildcard)).parent_path().string();
  const bool is_project_directory = get_relative_path(project.path.parent_path(), m_root / directory) == ".";
  return std::ranges::any_of(
      list_untracked_files(directory, is_project_directory),
      [&](const std::string& path) { return msbuild::can_match_wildcard(glob, path); });
}

const std::vector<std::string>& TrackedFiles::list_untracked_files(const std::string& directory,
                                                                   bool uses_default_excludes) {
  const auto [cached, is_new] = m_untracked.try_emplace({directory, uses_default_excludes});
  if (!is_new) {
    return cached->second;
  }
  const std::size_t root_length = (m_root / "").native().size();
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(m_root / directory, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    std::string path = entry->path().native().substr(root_length);
    const std::string name = entry->path().filename().string();
    if (!entry->is_directory(error)) {
      if (name != ".git" && !is_tracked(path)) {
        cached->second.push_back(std::move(path));
      }
    } else if (name == ".git" || m_product_directories.contains(path) ||
               (uses_default_excludes && (name.starts_with('.') || name == "node_modules"))) {
      entry.disable_recursion_pending();
    }
  }
  return cached->second;
}

} // namespace td::suite
