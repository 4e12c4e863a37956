#include "support/repository_fixture.hpp"
#include "td/git/changed_lines.hpp"

using namespace td;
using namespace td::testing;

TEST_CASE(
    "changed lines are those since the merge base, except line endings and moved lines of a moved file") {
  const std::string format = GENERATE("sha1", "sha256");
  const RepositoryFixture fixture({"--object-format=" + format});
  const fs::path& root = fixture.root;
  write_file(root / "old.cs", "w\nx\ny\nz\n");
  fixture.commit_file("a.cs", "1\n2\n3\n4\n");
  fixture.run_git({"branch", "topic"});
  fixture.commit_file("a.cs", "1\n2\n3\nmain\n");
  fixture.run_git({"checkout", "topic"});
  fixture.commit_file("a.cs", "new\r\n1\r\n3\r\n4\r\n");
  fs::remove(root / "old.cs");
  write_file(root / "src/moved é.cs", "w\nx\nedited\nz\n");
  write_file(root / "src/b.cs", "");
  write_file(root / "untracked.cs", "p\nq");
  write_file(root / "notes.md", "text\n");

  CHECK(git::find_changed_lines(git::Repository(root), "main", [](const std::string& path) {
          return path.ends_with(".cs");
        }) == git::ChangedLines{{"a.cs", {1}}, {"src/moved é.cs", {3}}, {"untracked.cs", {1, 2}}});
}
