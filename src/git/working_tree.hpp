#pragma once

// Lists the files of a repository and of its submodules. `root` is the working tree of `backend`.

#include "backend.hpp"
#include "td/git/repository.hpp"

namespace td::git {

// Returns the files of the working tree that are tracked or not ignored.
Manifest read_working_tree(const Backend& backend, const fs::path& root, ModifiedIds modified_ids);

// Returns the files of `commit`. Throws Error if the clone lacks it.
Manifest read_commit(const Backend& backend, const fs::path& root, const std::string& commit);

// Returns the paths in the index, with each checked-out submodule replaced by the paths in its index.
std::vector<std::string> list_index_paths(const Backend& backend, const fs::path& root);

// Returns true if `entry` is a submodule that has a working tree.
bool is_checked_out_submodule(const fs::path& root, const Entry& entry);

} // namespace td::git
