#pragma once

#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <catch2/catch.hpp>

#include <cstdlib>

namespace td::testing {

using Paths = std::vector<std::string>;

// A repository on the branch main, whose only commit has .gitignore, a.cs and src/b.cs.
struct RepositoryFixture {
  TemporaryDirectory directory;
  fs::path root = directory.get_path() / "repository";

  // `init_options` are passed to `git init`.
  explicit RepositoryFixture(Paths init_options = {}) {
    for (const char* name :
         {"GITHUB_BASE_REF", "SYSTEM_PULLREQUEST_TARGETBRANCH", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
          "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}) {
      unsetenv(name);
    }
    write_file(root / "a.cs", "a\n");
    write_file(root / ".gitignore", "*.log\n");
    init_options.insert(init_options.begin(), {"init", "--initial-branch=main"});
    run_git(init_options);
    commit_file("src/b.cs", "b\n");
  }

  platform::ProcessResult try_run_git(const std::vector<std::string>& arguments) const {
    return platform::run_process(
        {.program = "git",
         .arguments = arguments,
         .directory = root,
         .environment = {{"GIT_CONFIG_GLOBAL", (directory.get_path() / "config").string()},
                         {"GIT_CONFIG_NOSYSTEM", "1"},
                         {"GIT_AUTHOR_NAME", "Test"},
                         {"GIT_COMMITTER_NAME", "Test"},
                         {"EMAIL", "test@example.test"}}});
  }

  std::string run_git(const std::vector<std::string>& arguments) const {
    const platform::ProcessResult result = try_run_git(arguments);
    INFO(result.output);
    REQUIRE(result.exit.is_success());
    return std::string(trim(result.output));
  }

  void commit_file(const std::string& path, const std::string& content) const {
    write_file(root / path, content);
    run_git({"add", "--all"});
    run_git({"commit", "--message", path});
  }

  // Returns the root of a new clone. `option` is passed to `git clone`.
  fs::path clone_repository(const std::string& option) const {
    fs::path clone = directory.get_path() / ("clone" + option);
    run_git({"clone", "--no-single-branch", option, "file://" + root.string(), clone.string()});
    return clone;
  }
};

} // namespace td::testing
