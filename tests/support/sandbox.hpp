#pragma once

#include "td/platform/process.hpp"

#include <memory>
#include <ostream>
#include <set>

namespace td::testing {

// Maps paths, relative to a repository's root, to file contents.
using Files = std::map<std::string, std::string>;
using Names = std::set<std::string>;
using Strings = std::vector<std::string>;

struct CommandResult {
  // The negated signal number if a signal terminated the process.
  int exit_code = 0;
  std::string output;
  // The names that tests passed to Ran.That. They come from marker files, not from td's output.
  Names executed;
  Names failed;
};

std::ostream& operator<<(std::ostream& stream, const CommandResult& result);

// A temporary git repository on the branch main, in which the built td runs as it does for a user.
//
// The projects of make_test_project compile "Ran.cs" in the repository's root, which defines
//   Ran.That("Name", () => condition)
// That method creates a marker file for Name, and throws unless the condition is true. The marker files are
// outside the repository, so that they are not changed paths.
class Sandbox {
public:
  // Commits `files` in the directory `name`, with a default .gitignore and Directory.Build.props.
  explicit Sandbox(const Files& files, const std::string& name = "repo");

  // Returns a clone in the sibling directory `name`, with a copy of the map. Passes `options` to `git clone`.
  Sandbox clone_repository(const std::string& name, const Strings& options = {}) const;

  // Sets the number of processors that dotnet uses. The default of 1 saves the start of MSBuild worker nodes,
  // but runs test projects one at a time.
  void set_processor_count(int processor_count) { m_processor_count = processor_count; }

  const fs::path& get_root() const { return m_root; }
  // Returns the temporary directory that contains the repository.
  const fs::path& get_outside_directory() const { return m_directory->get_path(); }

  void write_file(const std::string& path, const std::string& text) const;
  // Replaces `old_text` with `new_text` in `path`. Fails the test unless `old_text` occurs exactly once.
  void edit_file(const std::string& path, const std::string& old_text, const std::string& new_text) const;
  void commit_all() const;
  // Restores the working tree to HEAD. Keeps the build output and the map.
  void revert_changes() const;

  // Returns git's trimmed output. Fails the test if git's exit code is not 0.
  std::string run_git(const Strings& arguments) const;
  CommandResult run_td(const Strings& arguments, const platform::Environment& environment = {}) const;
  CommandResult run_program(const std::string& program, const Strings& arguments,
                            const platform::Environment& environment = {}) const;
  // Returns the command that run_program would run, for a test that controls the process itself.
  platform::Command make_command(const std::string& program, const Strings& arguments,
                                 const platform::Environment& environment = {}) const;
  // Deletes the marker files, and returns their names in `executed` and `failed`.
  CommandResult take_markers() const;

  // Runs `dotnet build` with the build servers, for a test whose td commands cannot use them. Fails the test
  // if the exit code is not 0.
  void build_solution() const;
  // Runs `td record` with `arguments`. Fails the test if the exit code is not 0.
  CommandResult record_traces(const Strings& arguments = {}) const;
  // Runs `td test --base HEAD` with `arguments`.
  CommandResult run_selected(const Strings& arguments = {}) const;

private:
  Sandbox(std::shared_ptr<TemporaryDirectory> directory, const std::string& name);

  std::shared_ptr<TemporaryDirectory> m_directory;
  fs::path m_root;
  int m_processor_count = 1;
};

std::string get_td_program();

// Returns the elements of `first` followed by those of `second`.
Strings concatenate_strings(Strings first, const Strings& second);

// Returns `environment` with the variables that stop dotnet from starting or using a build server. A server
// keeps the temporary directory, culture and mounts of the command that started it, and outlives that
// command.
platform::Environment disable_build_servers(platform::Environment environment = {});

} // namespace td::testing
