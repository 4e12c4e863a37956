#pragma once

// A manifest lists the files of a working tree or a commit with ids of their content. Two manifests can be
// compared without the repository's history.

#include "td/base/hash.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace td::git {

// Maps store the numeric values.
enum class FileState : std::uint8_t {
  clean,    // The file has the content and the mode of its index entry, after line-ending conversion.
  sparse,   // The file is in the index, and absent because the checkout is sparse.
  modified, // The file is untracked, unmerged, or differs from its index entry.
};

struct ManifestEntry {
  std::string path; // Relative to the repository's root.
  FileState state = FileState::clean;
  Hash id = 0; // The hash of the git mode and object id. It may be 0 if `state` is FileState::modified.

  bool operator==(const ManifestEntry&) const = default;
};

// Sorted by path. A submodule that is checked out is represented by its files.
using Manifest = std::vector<ManifestEntry>;

// Returns the sorted paths that were added, deleted or changed between `earlier` and `current`. A path that
// is modified in either manifest is always included. So is one that was sparse and no longer is, because an
// earlier build did not read it.
std::vector<std::string> compare_manifests(const Manifest& earlier, const Manifest& current);

// Returns `current`, with FileState::modified for each path that differs from `earlier`.
Manifest mark_changes(const Manifest& earlier, Manifest current);

// Serializes `manifest` as schemas/map.sql describes. Omits the ids of modified files, because such a file
// may contain a secret, and its id would confirm a guess.
std::string pack_manifest(const Manifest& manifest);
// Throws Error if `blob` is malformed.
Manifest unpack_manifest(std::string_view blob);

} // namespace td::git
