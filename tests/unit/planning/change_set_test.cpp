#include "support/repository_fixture.hpp"
#include "td/planning/change_set.hpp"

using namespace td;
using namespace td::testing;

TEST_CASE_METHOD(RepositoryFixture, "the changes since a recording need neither its commit nor the base") {
  const MapContents map{
      .metadata = {{"manifest 1", git::pack_manifest(git::Repository(root).read_manifest())},
                   {"manifest 2", "corrupt"}}};
  const Trace discovery{.manifest = "manifest 1"};
  run_git({"branch", "topic"});
  commit_file("main.cs", "");
  run_git({"checkout", "topic"});
  commit_file("a.cs", "edited");
  const suite::TestSuite suite(clone_repository("--depth=1"), {}, {});
  write_file(suite.map_file, "");

  planning::ChangeSet changes(suite, map, "main", {"extra.cs"});
  CHECK(changes.find_changes_since(&discovery) == Paths{"a.cs", "extra.cs"});
  CHECK(changes.get_branch_error());
  CHECK(changes.get_warnings().empty());
  // The branch may have changed a linked path before the recording.
  CHECK_FALSE(changes.find_changes_under_test(&discovery));
  CHECK(planning::ChangeSet(suite, map, "HEAD", {}).find_changes_under_test(&discovery) == Paths{"a.cs"});

  for (const char* name : {"", "manifest 2", "manifest 3"}) {
    const Trace other{.manifest = name};
    CHECK_FALSE(changes.find_changes_since(&other));
  }
  CHECK(changes.get_warnings().size() == 2);
}
