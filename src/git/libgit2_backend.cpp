#include "git_program.hpp"
#include "history.hpp"
#include "td/base/error.hpp"

namespace td::git {

namespace {

int collect_tree_entry(const char* directory, const git_tree_entry* entry, void* entries) {
  if (git_tree_entry_type(entry) != GIT_OBJECT_TREE) {
    static_cast<std::vector<Entry>*>(entries)->push_back({std::string(directory) + git_tree_entry_name(entry),
                                                          git_tree_entry_filemode(entry),
                                                          git_oid_tostr_s(git_tree_entry_id(entry))});
  }
  return 0;
}

class Libgit2Backend final : public Backend {
public:
  explicit Libgit2Backend(const fs::path& root) : m_root(root), m_repository(open_repository(root)) {
    read_index(m_repository.get());
  }

  std::optional<std::string> resolve_revision(const std::string& revision) const override {
    return git::resolve_revision(m_repository.get(), revision);
  }

  std::vector<std::string> list_parents(const std::string& commit) const override {
    return git::list_parents(m_repository.get(), commit);
  }

  std::vector<std::string> find_merge_bases(const std::string& head, const std::string& base) const override {
    return is_shallow() ? find_shallow_merge_bases(m_repository.get(), head, base)
                        : git::find_merge_bases(m_repository.get(), head, base);
  }

  // In a linked worktree, git_repository_is_shallow checks the wrong directory.
  bool is_shallow() const override { return fs::exists(get_common_directory() / "shallow"); }

  std::vector<Entry> list_commit_entries(const std::string& commit) const override {
    const auto object = find_commit(m_repository.get(), commit);
    if (!object) {
      throw Error("this clone lacks commit " + commit + "; fetch more history");
    }
    const std::string context = "this clone lacks the files of commit " + commit;
    const auto tree = create_handle(context, git_tree_free, git_commit_tree, object.get());
    std::vector<Entry> entries;
    check_status(git_tree_walk(tree.get(), GIT_TREEWALK_PRE, collect_tree_entry, &entries), context);
    return entries;
  }

  std::vector<Entry> list_index_entries() const override {
    const auto index = read_index(m_repository.get());
    std::vector<Entry> entries(git_index_entrycount(index.get()));
    for (std::size_t entry_index = 0; entry_index < entries.size(); ++entry_index) {
      const git_index_entry* entry = git_index_get_byindex(index.get(), entry_index);
      entries[entry_index] = {.path = entry->path,
                              .mode = entry->mode,
                              .object_id = git_oid_tostr_s(&entry->id),
                              .is_unmerged = git_index_entry_is_conflict(entry) != 0,
                              .has_skip_worktree =
                                  (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0,
                              .has_assume_unchanged = (entry->flags & GIT_INDEX_ENTRY_VALID) != 0};
    }
    return entries;
  }

  std::string read_blob(const std::string& object_id) const override {
    const std::string context = "this clone lacks the blob " + object_id;
    git_oid id{};
    check_status(git_oid_fromstr(&id, object_id.c_str()), context);
    const auto blob = create_handle(context, git_blob_free, git_blob_lookup, m_repository.get(), &id);
    return {static_cast<const char*>(git_blob_rawcontent(blob.get())), git_blob_rawsize(blob.get())};
  }

  std::optional<std::string> read_index_blob(const std::string& path) const override {
    const auto index = read_index(m_repository.get());
    const git_index_entry* entry = git_index_get_bypath(index.get(), path.c_str(), 0);
    if (entry == nullptr) {
      return std::nullopt;
    }
    const auto blob = try_create_handle(git_blob_free, git_blob_lookup, m_repository.get(), &entry->id);
    return blob ? std::optional(std::string(static_cast<const char*>(git_blob_rawcontent(blob.get())),
                                            git_blob_rawsize(blob.get())))
                : std::nullopt;
  }

  PathSet list_unstaged_paths() const override {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNREADABLE | GIT_DIFF_SKIP_BINARY_CHECK;
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_ALL;
    PathSet paths;
    // libgit2 discards a negated ignore pattern unless it recognizes an earlier pattern of the same file that
    // it negates, and so ignores files that git reports. Only git itself lists the untracked files exactly.
    try {
      paths = GitProgram(m_root, git_repository_path(m_repository.get())).list_paths({"--others"});
    } catch (const Error&) {
      reject_ignore_negation();
      options.flags |= GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
    }
    const auto index = read_index(m_repository.get());
    const auto diff = create_handle("cannot compare the working tree", git_diff_free,
                                    git_diff_index_to_workdir, m_repository.get(), index.get(), &options);
    for (std::size_t delta_index = 0; delta_index < git_diff_num_deltas(diff.get()); ++delta_index) {
      paths.insert(remove_trailing_slash(git_diff_get_delta(diff.get(), delta_index)->new_file.path));
    }
    return paths;
  }

  std::vector<std::string> hash_files(const std::vector<std::string>& paths) const override {
    std::vector<std::string> ids;
    for (const std::string& path : paths) {
      git_oid id{};
      const int status = git_repository_hashfile(&id, m_repository.get(), (m_root / path).c_str(),
                                                 GIT_OBJECT_BLOB, path.c_str());
      ids.emplace_back(status == 0 ? git_oid_tostr_s(&id) : "");
    }
    return ids;
  }

private:
  fs::path get_common_directory() const { return git_repository_commondir(m_repository.get()); }

  // Throws Error if one of the repository's ignore files has a negated pattern.
  void reject_ignore_negation() const {
    std::vector<fs::path> files{get_common_directory() / "info/exclude", m_root / ".gitignore"};
    for (const Entry& entry : list_index_entries()) {
      if (entry.path.ends_with("/.gitignore")) {
        files.push_back(m_root / entry.path);
      }
    }
    for (const fs::path& file : files) {
      if (fs::is_regular_file(file) && ("\n" + read_text_file(file)).find("\n!") != std::string::npos) {
        throw Error("git ls-files is not available, and libgit2 may misread the negated patterns in " +
                    file.string());
      }
    }
  }

  fs::path m_root;
  Handle<git_repository> m_repository;
};

} // namespace

std::unique_ptr<Backend> open_libgit2_backend(const fs::path& root) {
  return std::make_unique<Libgit2Backend>(root);
}

} // namespace td::git
