#include "image_cache.hpp"
#include "schedule.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace std::chrono_literals;

TEST_CASE("classes are batched only if host startup is expensive, and then within the budget") {
  const auto [startup_time, budget, expected] =
      GENERATE(table<Seconds, std::optional<Seconds>, std::size_t>({{Seconds(1.9), std::nullopt, 200},
                                                                    {Seconds(10.4), std::nullopt, 28},
                                                                    {Seconds(0.5), Seconds(10), 20}}));
  recording::Schedule schedule(budget);
  schedule.add_units(std::vector<recording::Unit>(200));
  std::size_t hosts = 0;
  std::size_t classes = 0;
  for (std::vector<recording::Unit> batch; !(batch = schedule.take_batch(0, {})).empty(); ++hosts) {
    classes += batch.size();
    schedule.add_startup_time(0, startup_time);
  }
  CHECK(classes == 200);
  CHECK(hosts == expected);
}

TEST_CASE("the remaining time counts a new class as the mean of the new ones so far") {
  recording::Schedule schedule(5min);
  schedule.add_units({{0, 0, "", 60s}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}});
  schedule.add_test_time(schedule.take_batch(0, {}), 70s);
  schedule.add_test_time(schedule.take_batch(0, {}), 2s);
  const Seconds before = schedule.estimate_remaining_time();
  CHECK(before.count() == Approx(4 * (2 + 0.3)));
  schedule.add_test_time(schedule.take_batch(0, {}), 10s);
  CHECK(schedule.estimate_remaining_time().count() == Approx(3 * (6 + 0.3)));
}

TEST_CASE("the slowest class that fits in the remaining time goes first") {
  recording::Schedule schedule(5min);
  schedule.add_units({{0, 0, "", 1s}, {0, 1, "", 90s}, {0, 2, "", 20s}});
  CHECK(schedule.take_batch(0, Seconds(60)).at(0).class_index == 2);
  CHECK(schedule.take_batch(0, Seconds(40)).at(0).class_index == 0);
  CHECK(schedule.take_batch(0, Seconds(39)).empty());
}

TEST_CASE("after the slow classes, each worker stays with a separate module while there is one") {
  recording::Schedule schedule(5min);
  schedule.add_units({{0, 0, "", 30ms},
                      {1, 1, "", 20ms},
                      {0, 2, "", 10ms},
                      {1, 3, "", 9s},
                      {1, 4, "", 40ms},
                      {0, 5, "", 1ms}});
  for (const auto& [worker, expected] : {std::pair{0U, 3U}, {1, 0}, {0, 4}, {1, 2}, {0, 1}, {0, 5}}) {
    CHECK(schedule.take_batch(worker, {}).at(0).class_index == expected);
  }
}

TEST_CASE("a package is precompiled once enough hosts have loaded it, or are expected to") {
  CHECK_FALSE(recording::is_worth_compiling(1, 1, 1, 500));
  CHECK(recording::is_worth_compiling(3, 3, 3, 100));
  CHECK_FALSE(recording::is_worth_compiling(1, 1, 3, 100));
  CHECK_FALSE(recording::is_worth_compiling(13, 13, 13, 0));
  CHECK(recording::is_worth_compiling(60, 1, 1, 0));
}
