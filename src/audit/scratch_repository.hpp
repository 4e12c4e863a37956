#pragma once

#include "td/commands/options.hpp"

namespace td::audit {

// A temporary copy of the user's repository and map, in which an audit injects mutants or replays commits.
class ScratchRepository {
public:
  // Copies the repository that `user_options` names, and commits its uncommitted changes in the copy. Throws
  // Error if it has no commit.
  explicit ScratchRepository(const commands::Options& user_options);

  // Returns the user's options with their paths redirected to the copy.
  const commands::Options& get_options() const { return m_options; }
  // Returns the commit ID of HEAD in the user's repository.
  const std::string& get_original_head() const { return m_original_head; }

  // Returns the ID of the commit with the user's working tree, which is checked out at first.
  const std::string& get_initial_commit() const { return m_initial_commit; }

  // Replaces the working tree of the copy with `commit`. Throws Error if there is no such commit.
  void check_out_commit(const std::string& commit) const;
  // Runs git with `arguments` in the copy and returns its output. Throws Error if git fails.
  std::string run_git(std::vector<std::string> arguments) const;

private:
  TemporaryDirectory m_directory;
  fs::path m_root;
  std::string m_original_head;
  std::string m_initial_commit;
  commands::Options m_options;
};

} // namespace td::audit
