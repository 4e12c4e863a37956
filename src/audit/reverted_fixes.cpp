#include "reverted_fixes.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <algorithm>

namespace td::audit {

namespace {

constexpr const char* k_fix_pattern = "fix|bug|regression|issue|#[0-9]+";
constexpr const char* k_max_commit_count = "2000";

// Returns the source file of the code under test among `paths`, if there is exactly one, and there is also
// one of a test project.
std::optional<std::string> find_fixed_file(const SolutionLayout& layout,
                                           const std::vector<std::string>& paths) {
  std::set<std::string> fixed_files;
  bool has_test = false;
  for (const msbuild::Project& project : layout.projects) {
    for (const std::string& path : paths) {
      if (project.sources.contains(path) && is_test_project(project)) {
        has_test = true;
      } else if (project.sources.contains(path)) {
        fixed_files.insert(path);
      }
    }
  }
  return has_test && fixed_files.size() == 1 ? std::optional(*fixed_files.begin()) : std::nullopt;
}

// Returns the content of `target` without the change of `commit`, or std::nullopt if later changes conflict.
std::optional<std::string> revert_file(const ScratchRepository& repository, const std::string& commit,
                                       const MutationTarget& target) {
  const TemporaryDirectory directory;
  const std::string patch = (directory.get_path() / "fix.patch").string();
  std::optional<std::string> content;
  try {
    repository.run_git({"--literal-pathspecs", "diff-tree", "--patch", "--output=" + patch, commit + "~1",
                        commit, "--", target.name});
    repository.run_git({"apply", "--reverse", "-C1", "--ignore-whitespace", "--whitespace=nowarn", patch});
    if (fs::exists(target.paths.front())) {
      content = read_file(target.paths.front());
    }
  } catch (const Error&) {
    return std::nullopt; // git applies a patch entirely or not at all.
  }
  write_file(target.paths.front(), target.original_bytes);
  return content;
}

} // namespace

std::vector<Mutant> find_reverted_fixes(const ScratchRepository& repository, const SolutionLayout& layout) {
  const std::string log = repository.run_git(
      {"-c", "core.quotePath=false", "log", "--no-merges", "--no-renames", "--no-show-signature",
       "--name-only", "--format=%x01%H", "--regexp-ignore-case", "--extended-regexp", "--grep", k_fix_pattern,
       "--max-count", k_max_commit_count, repository.get_original_head(), "--"});
  std::vector<Mutant> mutants;
  std::set<Hash> contents;
  for (const std::string& entry : split(log, '\x01')) {
    const std::vector<std::string> lines = split(entry, '\n');
    const std::optional<std::string> file = find_fixed_file(layout, {lines.begin() + 1, lines.end()});
    if (!file || !fs::is_regular_file(fs::symlink_status(layout.root / *file))) {
      continue;
    }
    const auto target = std::make_shared<MutationTarget>(MutationTarget{
        .paths = {layout.root / *file}, .name = *file, .original_bytes = read_file(layout.root / *file)});
    if (std::optional<std::string> content = revert_file(repository, lines.front(), *target);
        content && contents.insert(hash_bytes(*content)).second) {
      mutants.push_back(
          {std::string(k_revert_kind),
           target,
           {"commit " + lines.front().substr(0, 10), 0, target->original_bytes.size(), std::move(*content)}});
    }
  }
  return mutants;
}

} // namespace td::audit
