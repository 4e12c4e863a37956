#include "support/repository_fixture.hpp"
#include "td/base/error.hpp"
#include "td/git/indexed_file.hpp"
#include "td/git/repository.hpp"

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

Paths list_changes(const fs::path& root, const std::string& base = "HEAD") {
  const git::Repository repository(root);
  return repository.list_changes_since_merge_base(base, repository.read_manifest());
}

// Returns the paths in `root` that differ from `recorded` after it was stored in a map.
Paths list_changes_since(const git::Manifest& recorded, const fs::path& root) {
  return git::compare_manifests(git::unpack_manifest(git::pack_manifest(recorded)),
                                git::Repository(root).read_manifest());
}

// Repeats a test case for both backends, because libgit2 cannot read a SHA-256 repository.
struct BackendFixture : RepositoryFixture {
  explicit BackendFixture(const std::string& format = GENERATE("sha1", "sha256"))
      : RepositoryFixture({"--object-format=" + format}) {}

  git::Manifest recorded = git::Repository(root).read_manifest();

  // Checks the changes since HEAD, and since `recorded`.
  void check_changes(const Paths& expected) const {
    INFO(run_git({"rev-parse", "--show-object-format"}));
    CHECK(list_changes(root) == expected);
    CHECK(list_changes_since(recorded, root) == expected);
  }

  void record_manifest() { recorded = git::Repository(root).read_manifest(); }
};

} // namespace

TEST_CASE_METHOD(BackendFixture, "Repository finds the root, HEAD and the default base") {
  const git::Repository repository(root / "src");
  CHECK(repository.get_root() == root);
  CHECK(repository.get_head() == run_git({"rev-parse", "HEAD"}));
  CHECK(repository.list_tracked_files() == Paths{".gitignore", "a.cs", "src/b.cs"});
  CHECK(repository.find_default_base() == "main");
  setenv("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/release", 1);
  CHECK(repository.find_default_base() == "origin/release");
}

TEST_CASE_METHOD(BackendFixture, "changes include staged, unstaged, deleted and untracked files") {
  write_file(root / "tracked.log", "");
  run_git({"add", "--force", "tracked.log"});
  commit_file("deleted.cs", "");
  record_manifest();
  fs::last_write_time(root / "a.cs", fs::last_write_time(root / "a.cs") - std::chrono::hours(1));
  check_changes({});
  run_git({"mv", "a.cs", "renamed.cs"});
  fs::remove(root / "deleted.cs");
  for (const char* path : {"src/b.cs", "new/é\t\n.cs", "intended.cs", "ignored.log", "tracked.log"}) {
    write_file(root / path, "modified");
  }
  run_git({"add", "--intent-to-add", "intended.cs"});
  check_changes(
      {"a.cs", "deleted.cs", "intended.cs", "new/é\t\n.cs", "renamed.cs", "src/b.cs", "tracked.log"});
}

TEST_CASE_METHOD(BackendFixture, "changes include the executable bit and the target of a symbolic link") {
  fs::create_symlink("a.cs", root / "link");
  commit_file("copy.cs", "a\n");
  record_manifest();
  fs::permissions(root / "a.cs", fs::perms::owner_exec, fs::perm_options::add);
  fs::remove(root / "link");
  fs::create_symlink("copy.cs", root / "link");
  check_changes({"a.cs", "link"});
  run_git({"add", "--all"});
  check_changes({"a.cs", "link"});
}

TEST_CASE_METHOD(BackendFixture, "changes include an unmerged file that equals one of its stages") {
  run_git({"checkout", "-b", "other"});
  commit_file("a.cs", "other\n");
  run_git({"checkout", "main"});
  commit_file("a.cs", "main\n");
  record_manifest();
  REQUIRE_FALSE(try_run_git({"merge", "other"}).exit.is_success());
  run_git({"checkout", "--ours", "a.cs"});
  check_changes({"a.cs"});
}

TEST_CASE_METHOD(BackendFixture, "changes include a file that a nested .gitignore re-includes") {
  commit_file("src/.gitignore", "!*.log\n");
  record_manifest();
  write_file(root / "src/expected.log", "");
  check_changes({"src/expected.log"});
}

TEST_CASE_METHOD(BackendFixture, "changes include assume-unchanged files, but not absent sparse files") {
  run_git({"update-index", "--assume-unchanged", "a.cs", ".gitignore"});
  run_git({"update-index", "--skip-worktree", "src/b.cs"});
  write_file(root / "a.cs", "modified");
  fs::remove(root / "src/b.cs");
  check_changes({"a.cs"});

  // A build in the sparse checkout did not read the file.
  record_manifest();
  write_file(root / "src/b.cs", "b\n");
  CHECK(list_changes_since(recorded, root) == Paths{"a.cs", "src/b.cs"});
  CHECK(list_changes(root) == Paths{"a.cs"});
}

TEST_CASE_METHOD(BackendFixture, "changes in a submodule are reported by file") {
  run_git({"clone", ".", "library"});
  commit_file(".gitmodules", "[submodule \"library\"]\npath = library\nurl = ./library\n");
  record_manifest();
  write_file(root / "library/a.cs", "modified");
  check_changes({"library/a.cs"});
  CHECK(git::read_indexed_file(root, root / "library/a.cs") == "a\n");
  run_git({"-C", "library", "commit", "--all", "--message", "Edit"});
  check_changes({"library/a.cs"});
  CHECK_THAT(git::Repository(root).list_tracked_files(),
             Catch::VectorContains<std::string>("library/src/b.cs"));

  fs::remove_all(root / "library/.git");
  CHECK_THAT(list_changes_since(recorded, root), Catch::VectorContains<std::string>("library"));
}

TEST_CASE_METHOD(BackendFixture, "changes since the merge base exclude later commits of the base") {
  run_git({"branch", "feature"});
  commit_file("main.cs", "");
  run_git({"checkout", "feature"});
  commit_file("feature.cs", "");
  CHECK(list_changes(root, "main") == Paths{"feature.cs"});
  CHECK(list_changes(clone_repository("--depth=2"), "main") == Paths{"feature.cs"});
  const fs::path shallow_clone = clone_repository("--depth=1");
  CHECK_THROWS_WITH(list_changes(shallow_clone, "main"), Contains("fetch more history"));
  CHECK(list_changes_since(recorded, shallow_clone) == Paths{"feature.cs"});
}

TEST_CASE_METHOD(BackendFixture, "line-ending conversion is not a change") {
  const fs::path clone = clone_repository("--config=core.autocrlf=true");
  REQUIRE(read_file(clone / "a.cs") == "a\r\n");
  run_git({"-C", clone.string(), "update-index", "--assume-unchanged", "src/b.cs"});
  fs::last_write_time(clone / "a.cs", fs::last_write_time(clone / "a.cs") - std::chrono::hours(1));
  CHECK(list_changes_since(recorded, clone).empty());
}

TEST_CASE_METHOD(BackendFixture, "an unresolvable base is an error") {
  CHECK_THROWS_WITH(list_changes(root, "absent"), "git cannot resolve the base absent");
  CHECK_THROWS_WITH(list_changes(root, "--all"), "git cannot resolve the base --all");
  CHECK_THROWS_WITH(list_changes(root, std::string(40, '0')), Contains("all zeros"));
  CHECK_THROWS_WITH(list_changes(root, ""), Contains("--base"));
}

TEST_CASE_METHOD(BackendFixture, "a stored manifest has no id of a modified file, which always differs") {
  const auto read_manifest = [&](const std::string& content) {
    write_file(root / "a.cs", content);
    write_file(root / ".env", content);
    return git::Repository(root).read_manifest(git::ModifiedIds::computed);
  };
  const git::Manifest first = read_manifest("first secret");
  recorded = read_manifest("other secret");
  CHECK(first != recorded);
  CHECK(git::pack_manifest(first) == git::pack_manifest(recorded));
  check_changes({".env", "a.cs"});

  run_git({"add", "--all"});
  check_changes({".env", "a.cs"});
  CHECK(std::ranges::equal(git::Repository(root).read_manifest(), recorded, {}, &git::ManifestEntry::id,
                           &git::ManifestEntry::id));
}

TEST_CASE_METHOD(RepositoryFixture, "each index format has the changes of the default one") {
  commit_file("docs/guide.txt", "");
  const git::Manifest recorded = git::Repository(root).read_manifest();
  commit_file("docs/guide.txt", "edited");
  SECTION("feature.manyFiles") {
    run_git({"config", "feature.manyFiles", "true"});
    run_git({"update-index", "--index-version=4"});
    // Git 2.40 and later omit the checksum.
    std::string index = read_file(root / ".git/index");
    write_file(root / ".git/index", index.replace(index.size() - 20, 20, 20, '\0'));
  }
  SECTION("sparse") {
    run_git({"sparse-checkout", "set", "--cone", "--sparse-index", "src"});
    REQUIRE_THAT(run_git({"ls-files", "--sparse"}), Contains("docs/\n"));
  }
  SECTION("split") {
    run_git({"update-index", "--split-index"});
  }
  write_file(root / "src/b.cs", "modified");
  CHECK(list_changes(root, "HEAD~1") == Paths{"docs/guide.txt", "src/b.cs"});
  CHECK(list_changes_since(recorded, root) == Paths{"docs/guide.txt", "src/b.cs"});
  CHECK(git::read_indexed_file(root, root / "src/b.cs") == "b\n");
}

TEST_CASE_METHOD(BackendFixture, "a reftable repository has a manifest, even if git predates the format") {
  commit_file("a.cs", "edited");
  const bool is_supported = try_run_git({"refs", "migrate", "--ref-format=reftable"}).exit.is_success();
  if (!is_supported) {
    run_git({"config", "core.repositoryFormatVersion", "1"});
    run_git({"config", "extensions.refStorage", "reftable"});
  }
  write_file(root / "new.cs", "");
  write_file(root / "ignored.log", "");
  CHECK(list_changes_since(recorded, root) == Paths{"a.cs", "new.cs"});
  CHECK(git::read_indexed_file(root, root / "a.cs") == "edited");
  if (is_supported) {
    CHECK(list_changes(root, "main~1") == Paths{"a.cs", "new.cs"});
  } else {
    CHECK_THROWS(list_changes(root, "main~1"));
  }
}

TEST_CASE_METHOD(RepositoryFixture, "a repository in an unknown format has no manifest") {
  run_git({"config", "core.repositoryFormatVersion", "1"});
  run_git({"config", "extensions.futureFormat", "true"});
  CHECK(git::Repository(root).get_head().empty());
  CHECK_THROWS_WITH(git::Repository(root).read_manifest(), Contains("futureformat"));
}
