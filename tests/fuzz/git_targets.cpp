#include "git_program.hpp"
#include "targets.hpp"
#include "td/git/manifest.hpp"

namespace td::fuzz {

namespace {

void read_manifest(std::string_view bytes) {
  const git::Manifest manifest = git::unpack_manifest(bytes);
  check_invariant(git::unpack_manifest(git::pack_manifest(manifest)) == manifest, "a manifest round-trips");
  check_invariant(git::compare_manifests({}, manifest).size() == manifest.size(), "each path is new");
}

void read_listing(std::string_view bytes) {
  if (bytes.starts_with('1')) {
    git::parse_tree_listing(bytes);
  } else {
    git::parse_index_listing(bytes);
  }
}

} // namespace

std::vector<Target> make_git_targets() {
  using namespace std::string_literals;
  return {{"manifest",
           read_manifest,
           {git::pack_manifest({{"README.md", git::FileState::clean, 0x0123456789abcdef},
                                {"src/Shop/Cart.cs", git::FileState::modified},
                                {"src/Shop/Stock.cs", git::FileState::sparse, 0xfedcba9876543210}})}},
          {"listing",
           read_listing,
           {"H 100644 e69de29b 0\ta.cs\0s 160000 8b137891 2\tsrc/library\0"s,
            "100644 blob e69de29b\ta.cs\0"
            "160000 commit 8b137891\tsrc/library\0"s}}};
}

} // namespace td::fuzz
