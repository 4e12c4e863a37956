#include "source_checksums.hpp"
#include "support/repository_fixture.hpp"

using namespace td;
using namespace td::testing;

TEST_CASE_METHOD(RepositoryFixture, "no checksum is derived from an untracked file that may be a secret") {
  const suite::TestSuite suite(root, {}, {});
  const auto compute_checksum = [&] {
    return suite::SourceChecksums(suite, {}, {.secrets = {"correct-horse"}})
        .compute_checksum({.kind = DependencyKind::unaccounted_files});
  };
  std::string padding;
  while (padding.size() < 200) {
    padding += "# A comment.\n";
  }
  const Hash initial_checksum = compute_checksum();
  for (const auto& [path, content] :
       std::map<std::string, std::string>{{"value.txt", "hunter2"},
                                          {"api_token.txt", padding},
                                          {"compose.yml", padding + "  POSTGRES_PASSWORD: hunter2\n"},
                                          {"settings.json", padding + R"(  "Password": "hunter2",)"},
                                          {"notes.txt", padding + "correct-horse"}}) {
    INFO(path);
    write_file(root / path, content);
    const Hash checksum = compute_checksum();
    CHECK(checksum != initial_checksum);
    CHECK(compute_checksum() != checksum);
    fs::remove(root / path);
  }

  write_file(root / "init.sql", padding);
  const Hash untracked_checksum = compute_checksum();
  CHECK(untracked_checksum != initial_checksum);
  commit_file("init.sql", padding);
  CHECK(compute_checksum() == untracked_checksum);
}
