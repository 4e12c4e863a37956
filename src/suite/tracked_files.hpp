#pragma once

#include "td/git/repository.hpp"
#include "td/msbuild/workspace.hpp"

namespace td::suite {

// Finds the files that git does not track. A diff cannot show that such a file changed since a recording.
// All paths are relative to the repository's root.
class TrackedFiles {
public:
  // If git cannot read the index, no file counts as tracked.
  TrackedFiles(const git::Repository& repository, const msbuild::Workspace& workspace);

  // Returns true if `path` is a tracked file, a directory that contains one, or lies below a tracked link.
  bool is_tracked(const std::string& path) const;
  // Returns true if the build of `project` takes in an untracked file, other than from its own products.
  bool has_untracked_input(const msbuild::Project& project);

private:
  bool matches_untracked_file(const msbuild::Project& project, const std::string& glob);
  // Omits product directories. If `uses_default_excludes` is set, also omits the directories that the SDK's
  // default items exclude.
  const std::vector<std::string>& list_untracked_files(const std::string& directory,
                                                       bool uses_default_excludes);

  fs::path m_root;
  std::vector<std::string> m_tracked; // Sorted.
  std::set<std::string> m_product_directories;
  std::map<std::pair<std::string, bool>, std::vector<std::string>> m_untracked;
};

} // namespace td::suite
