#pragma once

// Queries the commit graph with libgit2. A commit is identified by its hexadecimal id.

#include "libgit2.hpp"

#include <vector>

namespace td::git {

// Returns the id of the commit that `revision` refers to, or nullopt if there is none.
std::optional<std::string> resolve_revision(git_repository* repository, const std::string& revision);

// Returns the commit `id`, or null if the clone does not contain it.
Handle<git_commit> find_commit(git_repository* repository, const std::string& id);

// Returns the parents in the header of the commit `id`, including those that a shallow clone lacks.
std::vector<std::string> list_parents(git_repository* repository, const std::string& id);

// Returns the best common ancestors of `head` and `base`, which may be none.
std::vector<std::string> find_merge_bases(git_repository* repository, const std::string& head,
                                          const std::string& base);
// Is like find_merge_bases, for a shallow clone. libgit2 before 1.7 fails at the first missing parent, even
// if the merge base is newer than that parent.
std::vector<std::string> find_shallow_merge_bases(git_repository* repository, const std::string& head,
                                                  const std::string& base);

} // namespace td::git
