#include "scratch_repository.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/suite/test_suite.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::audit {

namespace {

bool is_build_output(const fs::path& path) {
  const auto is_project = [](const fs::directory_entry& entry) {
    return entry.path().extension().native().ends_with("proj");
  };
  return (path.filename() == "bin" || path.filename() == "obj") &&
         std::ranges::any_of(fs::directory_iterator(path.parent_path()), is_project);
}

// Copies the working tree without build output. Includes ignored files, because a build may need them.
void copy_working_tree(const fs::path& source_root, const fs::path& destination_root) {
  for (fs::recursive_directory_iterator entry(source_root), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    const fs::path destination = destination_root / path.lexically_relative(source_root);
    if (path.filename() == ".git" || path.filename() == ".td" || is_build_output(path) ||
        get_relative_path(path, destination_root)) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink()) {
      // An absolute link into the repository is redirected, so that a mutant is never written to the user's
      // files.
      const fs::path link_target = fs::read_symlink(path);
      const std::optional<std::string> relative_target =
          link_target.is_absolute() ? get_relative_path(source_root, link_target) : std::nullopt;
      fs::create_symlink(relative_target ? destination_root / *relative_target : link_target, destination);
    } else if (entry->is_directory()) {
      fs::create_directory(destination);
    } else if (entry->is_regular_file()) {
      fs::copy_file(path, destination);
    }
  }
}

} // namespace

ScratchRepository::ScratchRepository(const commands::Options& user_options) : m_options(user_options) {
  const git::Repository repository(user_options.directory);
  const fs::path& original_root = repository.get_root();
  m_original_head = repository.get_head();
  if (m_original_head.empty()) {
    throw Error("an audit needs a repository with a commit");
  }
  m_root = m_directory.get_path() / "copy" / original_root.filename();
  fs::create_directories(m_root);
  run_git({"clone", "--quiet", "--shared", "--no-checkout", original_root.string(), "."});
  run_git({"update-ref", "--no-deref", "HEAD", m_original_head});
  run_git({"reset", "--quiet"});
  copy_working_tree(original_root, m_root);
  run_git({"add", "--all"});
  run_git({"-c", "user.name=td", "-c", "user.email=td@localhost", "commit", "--quiet", "--allow-empty",
           "--no-verify", "--no-gpg-sign", "--message", "Audit"});
  m_initial_commit = git::Repository(m_root).get_head();

  m_options.directory = m_root / user_options.directory.lexically_relative(original_root);
  m_options.map = m_directory.get_path() / "map.db";
  m_options.base = "HEAD";
  m_options.run_all.reset();
  m_options.reports = {.github = false};
  for (std::string& argument : m_options.dotnet_arguments) {
    argument = replace_all(argument, original_root.string(), m_root.string());
  }
  std::erase(m_options.dotnet_arguments, "--no-build"); // The copy has no build output.
  std::erase(m_options.dotnet_arguments, "--no-restore");
  if (const fs::path map = suite::resolve_map_file(user_options.map, original_root); fs::exists(map)) {
    write_file(m_options.map, read_file(map));
  }
}

void ScratchRepository::check_out_commit(const std::string& commit) const {
  run_git({"checkout", "--quiet", "--force", "--detach", commit});
}

std::string ScratchRepository::run_git(std::vector<std::string> arguments) const {
  const std::string command = "git " + join(arguments, " ");
  // In a git hook, these variables would redirect the command to the user's repository.
  arguments.insert(arguments.begin(),
                   {"-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "git"});
  const platform::ProcessResult result = platform::run_process({"env", std::move(arguments), m_root});
  if (!result.exit.is_success()) {
    throw Error(fmt::format("{} failed: {}", command, trim(result.output)));
  }
  return result.output;
}

} // namespace td::audit
