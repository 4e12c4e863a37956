#include "td/base/error.hpp"
#include "td/git/manifest.hpp"

#include <catch2/catch.hpp>

using namespace td;
using git::FileState;

TEST_CASE("a manifest round-trips, and one with an invalid path is rejected") {
  const std::string directory(300, 'd');
  const git::Manifest manifest{{"a", FileState::clean, ~Hash{0}},
                               {directory + "/a", FileState::sparse, 0x0102030405060708},
                               {directory + "/b", FileState::modified},
                               {"é", FileState::clean, 1}};
  const std::string blob = git::pack_manifest(manifest);
  CHECK(git::unpack_manifest(blob) == manifest);
  CHECK_THROWS_AS(git::unpack_manifest(blob.substr(0, blob.size() - 1)), Error);
  CHECK_THROWS_AS(git::unpack_manifest(git::pack_manifest({{"b"}, {"a"}})), Error);
  CHECK_THROWS_AS(git::unpack_manifest(git::pack_manifest({{"../a"}})), Error);
}

TEST_CASE("a file that changes during a build is marked as modified") {
  const git::Manifest before{{"deleted", {}, 1}, {"same", {}, 2}, {"staged", {}, 3}};
  const git::Manifest after{{"added", {}, 4}, {"same", {}, 2}, {"staged", {}, 5}};
  CHECK(git::mark_changes(before, after) == git::Manifest{{"added", FileState::modified},
                                                          {"deleted", FileState::modified},
                                                          {"same", FileState::clean, 2},
                                                          {"staged", FileState::modified}});
}
