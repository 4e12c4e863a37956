#include "git_program.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <algorithm>

namespace td::git {

namespace {

// Keeps a command line far below the system's limit.
constexpr std::ptrdiff_t k_max_paths_per_command = 256;

// Returns the path in `file`, which follows `prefix` and may be relative to the directory of `file`.
fs::path read_path_file(const fs::path& file, std::string_view prefix = "") {
  const std::string text = read_text_file(file);
  if (!text.starts_with(prefix)) {
    throw Error(file.string() + " does not start with " + std::string(prefix));
  }
  return file.parent_path() / trim(std::string_view(text).substr(prefix.size()));
}

// In a linked worktree or a submodule, .git is a file that names the directory.
fs::path find_git_directory(const fs::path& root) {
  return fs::is_directory(root / ".git") ? root / ".git" : read_path_file(root / ".git", "gitdir:");
}

// Git before 2.45 refuses a reftable repository, although only its references have a new format. Fills
// `substitute` with a git directory that links to all else in `git_directory`, and has no references. Returns
// false if the repository does not declare a reference format.
bool create_directory_without_references(const fs::path& git_directory, const fs::path& substitute) {
  const fs::path common_directory =
      fs::exists(git_directory / "commondir") ? read_path_file(git_directory / "commondir") : git_directory;
  write_file(substitute / "HEAD", "ref: refs/heads/unknown\n");
  write_file(substitute / "config", read_file(common_directory / "config"));
  std::error_code error;
  fs::create_directory(substitute / "refs", error);
  for (const fs::path& directory : {git_directory, common_directory}) {
    for (const char* name : {"config.worktree", "info", "objects"}) {
      if (fs::exists(directory / name)) {
        fs::create_symlink(directory / name, substitute / name, error);
      }
    }
  }
  fs::create_symlink(git_directory / "index", substitute / "index", error);
  return !error && GitProgram(substitute, substitute / "none")
                       .try_run_command({"config", "--file", "config", "--unset", "extensions.refStorage"});
}

class ProgramBackend final : public Backend {
public:
  explicit ProgramBackend(const fs::path& root) : m_git(root, find_git_directory(root)) {
    try {
      m_git.run_command({"rev-parse", "--git-dir"});
    } catch (const Error&) {
      if (!create_directory_without_references(find_git_directory(root), m_substitute.emplace().get_path())) {
        throw;
      }
      m_git = GitProgram(root, m_substitute->get_path());
    }
  }

  std::optional<std::string> resolve_revision(const std::string& revision) const override {
    if (m_substitute) {
      throw Error("the references are in the reftable format, which needs git 2.45 or later");
    }
    if (revision.empty() || revision.starts_with('-')) {
      return std::nullopt;
    }
    const std::optional<std::string> output =
        m_git.try_run_command({"rev-parse", "--verify", revision + "^{commit}"});
    return output ? std::optional<std::string>(trim(*output)) : std::nullopt;
  }

  std::vector<std::string> list_parents(const std::string& commit) const override {
    return parse_parents(commit, m_git.try_run_command({"cat-file", "commit", commit}).value_or(""));
  }

  std::vector<std::string> find_merge_bases(const std::string& head, const std::string& base) const override {
    return split(m_git.try_run_command({"merge-base", "--all", head, base}).value_or(""), '\n');
  }

  bool is_shallow() const override {
    return m_git.run_command({"rev-parse", "--is-shallow-repository"}).starts_with("true");
  }

  std::vector<Entry> list_commit_entries(const std::string& commit) const override {
    return parse_tree_listing(m_git.run_command({"ls-tree", "-r", "-z", "--full-tree", commit}));
  }

  std::vector<Entry> list_index_entries() const override {
    return parse_index_listing(m_git.run_command({"ls-files", "-z", "-v", "--stage"}));
  }

  std::string read_blob(const std::string& object_id) const override {
    return m_git.run_command({"cat-file", "blob", object_id});
  }

  std::optional<std::string> read_index_blob(const std::string& path) const override {
    return m_git.try_run_command({"cat-file", "blob", ":0:" + path});
  }

  PathSet list_unstaged_paths() const override { return m_git.list_paths({"--modified", "--others"}); }

  std::vector<std::string> hash_files(const std::vector<std::string>& paths) const override {
    std::vector<std::string> ids;
    for (auto batch = paths.begin(); batch != paths.end();) {
      const std::ptrdiff_t batch_size = std::min(k_max_paths_per_command, paths.end() - batch);
      std::vector<std::string> arguments{"hash-object", "--"};
      arguments.insert(arguments.end(), batch, batch + batch_size);
      std::vector<std::string> batch_ids = split(m_git.try_run_command(arguments).value_or(""), '\n');
      batch_ids.resize(static_cast<std::size_t>(batch_size));
      ids.insert(ids.end(), batch_ids.begin(), batch_ids.end());
      batch += batch_size;
    }
    return ids;
  }

private:
  GitProgram m_git;
  std::optional<TemporaryDirectory> m_substitute; // Set if git cannot read the references.
};

} // namespace

std::unique_ptr<Backend> open_program_backend(const fs::path& root) {
  return std::make_unique<ProgramBackend>(root);
}

} // namespace td::git
