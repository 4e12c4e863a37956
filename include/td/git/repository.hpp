#pragma once

#include "td/base/files.hpp"
#include "td/git/manifest.hpp"

#include <memory>
#include <string>
#include <vector>

namespace td::git {

// Specifies the ids of the entries of a manifest that have FileState::modified.
enum class ModifiedIds : std::uint8_t {
  omitted,
  computed, // A readable regular file gets the id that it will have when it is staged.
};

// A git working tree. All returned paths are sorted, relative to its root, and use forward slashes.
class Repository {
public:
  // Opens the repository that contains `directory`. Throws Error only if there is none: an unreadable
  // repository still has a root.
  explicit Repository(const fs::path& directory);
  ~Repository();

  // Returns the absolute root directory, with symbolic links resolved.
  const fs::path& get_root() const;
  // Returns the commit id of HEAD, or an empty string if there is no commit or the repository is unreadable.
  std::string get_head() const;

  // Returns the files of the working tree that are tracked or not ignored. Needs no commit and no history.
  // Throws Error if the index is unreadable.
  Manifest read_manifest(ModifiedIds modified_ids = ModifiedIds::omitted) const;

  // Returns the paths at which `working_tree`, a result of read_manifest, differs from the merge base of HEAD
  // and `base`. Renames are not detected, so both paths of a moved file are included. Throws an Error that
  // names the cause if they cannot be determined.
  std::vector<std::string> list_changes_since_merge_base(const std::string& base,
                                                         const Manifest& working_tree) const;

  // Returns the paths in the index, including those in submodules. Throws Error if it is unreadable.
  std::vector<std::string> list_tracked_files() const;

  // Returns the base revision to use if the user specifies none, or an empty string if there is no candidate.
  // Throws Error if the references are unreadable.
  std::string find_default_base() const;

private:
  struct State;
  std::unique_ptr<State> m_state;
};

} // namespace td::git
