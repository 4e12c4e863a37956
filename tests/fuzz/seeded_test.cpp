#include "targets.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace td::fuzz;

namespace {

std::string mutate_bytes(std::string bytes, std::mt19937& random) {
  for (auto count = 1 + random() % 6; count > 0 && !bytes.empty(); --count) {
    const std::size_t offset = random() % bytes.size();
    switch (random() % 16) {
    case 0:
      bytes.erase(offset, 1 + random() % 4);
      break;
    case 1:
      bytes.insert(offset, bytes.substr(random() % bytes.size(), 4));
      break;
    default:
      bytes[offset] =
          static_cast<char>(random() % 4 == 0 ? 0xFF : bytes[random() % bytes.size()] + random() % 2);
    }
  }
  return bytes;
}

} // namespace

TEST_CASE("each parser either accepts a mutated input or throws Error") {
  constexpr int k_round_count = 1000;
  for (const Target& target : make_all_targets()) {
    INFO(target.name);
    for (const std::string& seed : target.seeds) {
      REQUIRE_NOTHROW(target.read(seed));
    }
    std::mt19937 random(5);
    int accepted_count = 0;
    for (int round = 0; round < k_round_count; ++round) {
      INFO("round " << round);
      REQUIRE_NOTHROW(accepted_count +=
                      target.is_accepted(mutate_bytes(target.seeds[round % target.seeds.size()], random)));
    }
    // Outside these bounds, the mutations either have no effect or never pass the parser's first check.
    CHECK(accepted_count > k_round_count / 50);
    CHECK(accepted_count < k_round_count - k_round_count / 50);
  }
}
