#include "td/git/changed_lines.hpp"

#include "base_revision.hpp"
#include "libgit2.hpp"
#include "td/base/error.hpp"
#include "working_tree.hpp"

#include <algorithm>

namespace td::git {

namespace {

// Above this number of pairs of an added and a deleted file, only files with the same name are compared.
constexpr std::size_t k_max_rename_pair_count = 10'000;

using FileContents = std::map<std::string, std::string>;

// Returns the content in `commit` of each of `paths` that it has, including those in submodules.
FileContents read_commit_files(const Backend& backend, const fs::path& root, const std::string& commit,
                               const PathSet& paths) {
  FileContents contents;
  for (const Entry& entry : backend.list_commit_entries(commit)) {
    if (entry.mode != k_submodule_mode) {
      if (paths.contains(entry.path)) {
        contents[entry.path] = backend.read_blob(entry.object_id);
      }
      continue;
    }
    const std::string prefix = entry.path + "/";
    PathSet nested_paths;
    for (auto path = paths.lower_bound(prefix); path != paths.end() && path->starts_with(prefix); ++path) {
      nested_paths.insert(path->substr(prefix.size()));
    }
    if (!nested_paths.empty() && is_checked_out_submodule(root, entry)) {
      const fs::path directory = root / entry.path;
      for (auto& [path, content] :
           read_commit_files(*open_backend(directory), directory, entry.object_id, nested_paths)) {
        contents[prefix + path] = std::move(content);
      }
    }
  }
  return contents;
}

int collect_added_lines(const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* lines) {
  for (int index = 0; index < hunk->new_lines; ++index) {
    static_cast<std::vector<std::uint32_t>*>(lines)->push_back(
        static_cast<std::uint32_t>(hunk->new_start + index));
  }
  return 0;
}

std::vector<std::uint32_t> compare_lines(const std::string& original, const std::string& current) {
  [[maybe_unused]] static const int k_initialization_count = git_libgit2_init();
  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_IGNORE_WHITESPACE_EOL | GIT_DIFF_INDENT_HEURISTIC;
  options.context_lines = 0;
  std::vector<std::uint32_t> lines;
  check_status(git_diff_buffers(original.data(), original.size(), nullptr, current.data(), current.size(),
                                nullptr, &options, nullptr, nullptr, collect_added_lines, nullptr, &lines),
               "cannot compare two versions of a file");
  return lines;
}

// Returns the changed lines of the added file `path`. It counts as moved if one of `deleted_files` has at
// least half of its lines, and that file is then removed from them.
std::vector<std::uint32_t> compare_added_file(const std::string& path, const std::string& content,
                                              bool requires_same_name, FileContents& deleted_files) {
  std::vector<std::uint32_t> fewest_lines = compare_lines("", content);
  const std::size_t line_count = fewest_lines.size();
  auto original = deleted_files.end();
  for (auto candidate = deleted_files.begin(); candidate != deleted_files.end(); ++candidate) {
    if (requires_same_name && fs::path(candidate->first).filename() != fs::path(path).filename()) {
      continue;
    }
    if (std::vector<std::uint32_t> lines = compare_lines(candidate->second, content);
        lines.size() * 2 <= line_count && lines.size() < fewest_lines.size()) {
      fewest_lines = std::move(lines);
      original = candidate;
    }
  }
  if (original != deleted_files.end()) {
    deleted_files.erase(original);
  }
  return fewest_lines;
}

} // namespace

ChangedLines find_changed_lines(const Repository& repository, const std::string& base,
                                const std::function<bool(const std::string&)>& is_included) {
  const fs::path& root = repository.get_root();
  // This call also reports a missing commit or merge base.
  std::vector<std::string> paths = repository.list_changes_since_merge_base(base, repository.read_manifest());
  std::erase_if(paths, std::not_fn(is_included));
  if (paths.empty()) {
    return {};
  }
  const std::unique_ptr<Backend> backend = open_backend(root);
  const std::string head = repository.get_head();
  const std::string merge_base = backend->find_merge_bases(head, resolve_base(*backend, head, base)).at(0);
  FileContents originals = read_commit_files(*backend, root, merge_base, {paths.begin(), paths.end()});

  ChangedLines changes;
  std::vector<std::string> added_paths;
  for (const std::string& path : paths) {
    if (std::error_code error; !fs::is_regular_file(root / path, error)) {
      continue;
    }
    if (const auto original = originals.extract(path)) {
      changes[path] = compare_lines(original.mapped(), read_file(root / path));
    } else {
      added_paths.push_back(path);
    }
  }
  // Only the deleted files remain in `originals`.
  const bool requires_same_name = added_paths.size() * originals.size() > k_max_rename_pair_count;
  for (const std::string& path : added_paths) {
    changes[path] = compare_added_file(path, read_file(root / path), requires_same_name, originals);
  }
  std::erase_if(changes, [](const auto& file) { return file.second.empty(); });
  return changes;
}

} // namespace td::git
