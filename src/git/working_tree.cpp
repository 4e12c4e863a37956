#include "working_tree.hpp"

#include "td/base/error.hpp"

#include <algorithm>

namespace td::git {

namespace {

constexpr std::uint32_t k_file_mode = 0100644;
constexpr std::uint32_t k_executable_mode = 0100755;

Hash compute_file_id(std::uint32_t mode, const std::string& object_id) {
  return Hasher().add(mode).add(object_id).finish();
}

fs::file_type get_file_type(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

Manifest sort_manifest(Manifest manifest) {
  // Git's own order usually needs no change.
  if (!std::ranges::is_sorted(manifest, {}, &ManifestEntry::path)) {
    std::ranges::sort(manifest, {}, &ManifestEntry::path);
  }
  return manifest;
}

// Appends the files that `read_files` returns for the submodule `entry` to `manifest`. Returns false if the
// submodule is unreadable. The caller then adds its path, which belongs to no project and so represents all
// of its content.
template <typename Function>
bool add_submodule(const fs::path& root, const Entry& entry, const Function& read_files, Manifest& manifest) {
  try {
    for (ManifestEntry& file : read_files(*open_backend(root / entry.path), root / entry.path)) {
      file.path.insert(0, entry.path + "/");
      manifest.push_back(std::move(file));
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Corrects `modified_paths` for files flagged skip-worktree or assume-unchanged, which git ignores but the
// build reads. Returns the paths that are absent because the checkout is sparse, which are not deletions.
PathSet compare_flagged_files(const Backend& backend, const fs::path& root, const std::vector<Entry>& entries,
                              PathSet& modified_paths) {
  PathSet sparse_paths;
  std::vector<std::string> paths;
  std::vector<std::string_view> indexed_ids;
  for (const Entry& entry : entries) {
    if (!entry.has_skip_worktree && !entry.has_assume_unchanged) {
      continue;
    }
    const fs::file_type type = get_file_type(root / entry.path);
    if (type == fs::file_type::not_found && entry.has_skip_worktree) {
      modified_paths.erase(entry.path);
      sparse_paths.insert(entry.path);
      continue;
    }
    modified_paths.insert(entry.path);
    if (type == fs::file_type::regular) {
      paths.push_back(entry.path);
      indexed_ids.push_back(entry.object_id);
    }
  }
  const std::vector<std::string> actual_ids = backend.hash_files(paths);
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (actual_ids[index] == indexed_ids[index]) {
      modified_paths.erase(paths[index]);
    }
  }
  return sparse_paths;
}

// Appends those of `paths` that exist to `manifest`.
void add_modified_files(const Backend& backend, const fs::path& root, const PathSet& paths,
                        ModifiedIds modified_ids, Manifest& manifest) {
  std::vector<std::string> paths_to_hash;
  for (const std::string& path : paths) {
    const fs::file_type type = get_file_type(root / path);
    if (type == fs::file_type::regular && modified_ids == ModifiedIds::computed) {
      paths_to_hash.push_back(path);
    } else if (type != fs::file_type::not_found) {
      manifest.push_back({path, FileState::modified});
    }
  }
  const std::vector<std::string> object_ids = backend.hash_files(paths_to_hash);
  for (std::size_t index = 0; index < object_ids.size(); ++index) {
    const std::string& path = paths_to_hash[index];
    std::error_code ignored;
    const bool is_executable =
        (fs::status(root / path, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none;
    const std::uint32_t mode = is_executable ? k_executable_mode : k_file_mode;
    manifest.push_back({path, FileState::modified,
                        object_ids[index].empty() ? 0 : compute_file_id(mode, object_ids[index])});
  }
}

} // namespace

bool is_checked_out_submodule(const fs::path& root, const Entry& entry) {
  return entry.mode == k_submodule_mode && get_file_type(root / entry.path) == fs::file_type::directory &&
         get_file_type(root / entry.path / ".git") != fs::file_type::not_found;
}

Manifest read_working_tree(const Backend& backend, const fs::path& root, ModifiedIds modified_ids) {
  // The index is read last, so that a file that is staged in between does not get its previous id.
  PathSet modified_paths = backend.list_unstaged_paths();
  std::vector<Entry> entries = backend.list_index_entries();
  const PathSet sparse_paths = compare_flagged_files(backend, root, entries, modified_paths);
  const auto read_files = [&](const Backend& submodule, const fs::path& directory) {
    return read_working_tree(submodule, directory, modified_ids);
  };
  Manifest manifest;
  manifest.reserve(entries.size());
  for (Entry& entry : entries) {
    const bool is_submodule = is_checked_out_submodule(root, entry);
    if (is_submodule && !entry.is_unmerged && add_submodule(root, entry, read_files, manifest)) {
      modified_paths.erase(entry.path);
    } else if (is_submodule || entry.is_unmerged) {
      modified_paths.insert(entry.path);
    } else if (!modified_paths.contains(entry.path)) {
      const FileState state = sparse_paths.contains(entry.path) ? FileState::sparse : FileState::clean;
      manifest.push_back({std::move(entry.path), state, compute_file_id(entry.mode, entry.object_id)});
    }
  }
  add_modified_files(backend, root, modified_paths, modified_ids, manifest);
  return sort_manifest(std::move(manifest));
}

Manifest read_commit(const Backend& backend, const fs::path& root, const std::string& commit) {
  Manifest manifest;
  for (Entry& entry : backend.list_commit_entries(commit)) {
    const auto read_files = [&](const Backend& submodule, const fs::path& directory) {
      return read_commit(submodule, directory, entry.object_id);
    };
    if (!is_checked_out_submodule(root, entry) || !add_submodule(root, entry, read_files, manifest)) {
      manifest.push_back(
          {std::move(entry.path), FileState::clean, compute_file_id(entry.mode, entry.object_id)});
    }
  }
  return sort_manifest(std::move(manifest));
}

std::vector<std::string> list_index_paths(const Backend& backend, const fs::path& root) {
  std::vector<std::string> paths;
  for (Entry& entry : backend.list_index_entries()) {
    if (is_checked_out_submodule(root, entry)) {
      for (const std::string& path : list_index_paths(*open_backend(root / entry.path), root / entry.path)) {
        paths.push_back(entry.path + "/" + path);
      }
    } else if (entry.mode != k_submodule_mode) {
      paths.push_back(std::move(entry.path));
    }
  }
  return paths;
}

} // namespace td::git
