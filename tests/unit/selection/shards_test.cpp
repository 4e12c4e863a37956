#include "td/selection/shards.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace td;

TEST_CASE("shards contain every class once, and a plan balances them") {
  constexpr Seconds k_startup_time{0.5};
  std::mt19937 random(3);
  for (int round = 0; round < 20; ++round) {
    std::vector<selection::PlannedClass> plan;
    plan.reserve(150);
    for (int index = 0; index < 150; ++index) {
      plan.push_back(
          {"P", "net11.0", std::to_string(index), true, Seconds(std::exponential_distribution(0.3)(random))});
    }
    std::vector<Seconds> loads;
    std::map<std::string, int> shard_counts;
    for (std::size_t index = 1; index <= 4; ++index) {
      std::ranges::shuffle(plan, random);
      const selection::Shard shard(index, 4, plan, k_startup_time);
      shard_counts["unplanned"] += shard.contains_class("P", "net11.0", "unplanned") ? 1 : 0;
      loads.emplace_back();
      for (const selection::PlannedClass& planned : plan) {
        const bool is_contained = shard.contains_class("P", "net11.0", planned.name);
        shard_counts[planned.name] += is_contained ? 1 : 0;
        loads.back() += is_contained ? planned.duration + k_startup_time : Seconds();
      }
    }
    CHECK(std::ranges::all_of(shard_counts, [](const auto& entry) { return entry.second == 1; }));
    CHECK(std::ranges::max(loads) < std::ranges::min(loads) * 1.15);
  }
}

TEST_CASE("each part of a budgeted run is balanced") {
  const std::vector<selection::PlannedClass> plan{{"P", "F", "A", true, Seconds(1)},
                                                  {"P", "F", "B", true, Seconds(1)},
                                                  {"P", "F", "C", false, Seconds(9), true},
                                                  {"P", "F", "D", false, Seconds(2), true}};
  const selection::Shard shard(1, 2, plan, {});
  CHECK(shard.contains_class("P", "F", "A") != shard.contains_class("P", "F", "B"));
  CHECK(shard.contains_class("P", "F", "C") != shard.contains_class("P", "F", "D"));
}
