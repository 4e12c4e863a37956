#pragma once

#include "backend.hpp"

namespace td::git {

// Runs git commands that only read one repository, and never fetch.
class GitProgram {
public:
  GitProgram(fs::path root, fs::path git_directory)
      : m_root(std::move(root)), m_git_directory(std::move(git_directory)) {}

  // Returns the standard output of git with `arguments`. Throws Error if git is missing or fails.
  std::string run_command(const std::vector<std::string>& arguments) const;
  // Is like run_command, but returns nullopt instead of throwing.
  std::optional<std::string> try_run_command(const std::vector<std::string>& arguments) const;

  // Returns the paths that `git ls-files` lists with `options`, without ignored files. A nested repository is
  // one path. Throws as run_command does.
  PathSet list_paths(std::vector<std::string> options) const;

private:
  fs::path m_root;
  fs::path m_git_directory;
};

// Returns the entries in the output of `git ls-files -z -v --stage`. Throws Error if it is malformed.
std::vector<Entry> parse_index_listing(std::string_view output);
// Returns the entries in the output of `git ls-tree -z`. Throws Error if it is malformed.
std::vector<Entry> parse_tree_listing(std::string_view output);

} // namespace td::git
