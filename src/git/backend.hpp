#pragma once

// The read operations on a repository. libgit2 implements them for the formats that it supports, and the git
// program for the others: reftable, SHA-256, and an index that is sparse, split or has no checksum.

#include "td/base/files.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td::git {

constexpr std::uint32_t k_submodule_mode = 0160000;

// A file or a submodule in the index or in a commit.
struct Entry {
  std::string path;
  std::uint32_t mode = 0;
  std::string object_id;
  bool is_unmerged = false;
  bool has_skip_worktree = false;
  bool has_assume_unchanged = false;
};

using PathSet = std::set<std::string>;

// Object ids are hexadecimal, and paths are relative to the root of the working tree. No method descends into
// a submodule. Each throws Error if the repository is unreadable.
class Backend {
public:
  virtual ~Backend() = default;

  // Returns the id of the commit that `revision` refers to, or nullopt if there is none.
  virtual std::optional<std::string> resolve_revision(const std::string& revision) const = 0;
  // Returns the parents in the header of `commit`, including those that a shallow clone lacks.
  virtual std::vector<std::string> list_parents(const std::string& commit) const = 0;
  // Returns the best common ancestors of the commits `head` and `base` that the clone contains.
  virtual std::vector<std::string> find_merge_bases(const std::string& head,
                                                    const std::string& base) const = 0;
  virtual bool is_shallow() const = 0;

  virtual std::vector<Entry> list_commit_entries(const std::string& commit) const = 0;
  virtual std::vector<Entry> list_index_entries() const = 0;
  // Returns the content of the blob `object_id`. Throws Error if the clone lacks it.
  virtual std::string read_blob(const std::string& object_id) const = 0;
  // Returns the content of the file `path` in the index, or nullopt if the index has no such file.
  virtual std::optional<std::string> read_index_blob(const std::string& path) const = 0;

  // Returns the paths that differ from the index, or are untracked and not ignored. The result is unspecified
  // for a submodule that is checked out, and for an entry that is unmerged or has a flag.
  virtual PathSet list_unstaged_paths() const = 0;
  // Returns the object id that `git add` would give each of the regular files `paths`. An id is empty if it
  // cannot be computed.
  virtual std::vector<std::string> hash_files(const std::vector<std::string>& paths) const = 0;
};

// Opens the repository whose working tree is `root`. Throws Error if no backend can read it.
std::unique_ptr<Backend> open_backend(const fs::path& root);

// These two functions throw Error if their backend cannot read the repository at `root` or its index.
std::unique_ptr<Backend> open_libgit2_backend(const fs::path& root);
std::unique_ptr<Backend> open_program_backend(const fs::path& root);

// Returns `path` without the slash that git appends to an untracked nested repository.
std::string remove_trailing_slash(std::string_view path);

// Returns the parents of the commit with the id `commit`, whose object starts with `header`.
std::vector<std::string> parse_parents(const std::string& commit, std::string_view header);

} // namespace td::git
