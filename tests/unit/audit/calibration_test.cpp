#include "calibration.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::audit;
using Catch::Contains;

namespace {

// Returns a suite of classes that take 3 s, 1 s and 96 s, in which only `failed_class` fails.
CalibrationSample make_sample(const std::string& failed_class) {
  CalibrationSample sample{.failed_classes = {{0, failed_class}}, .ranking = {.suite_time = Seconds(100)}};
  for (const auto& [name, seconds] : std::map<std::string, double>{{"A", 3}, {"B", 1}, {"C", 96}}) {
    sample.ranking.items.push_back(
        {.class_names = {name}, .cost = {.serial = Seconds(seconds), .parallel = Seconds(seconds)}});
  }
  selection::accumulate_times(sample.ranking);
  return sample;
}

} // namespace

TEST_CASE("calibration finds the smallest budget for a share of the killed mutants") {
  const CalibrationSample first = make_sample("A");
  const CalibrationSample second = make_sample("B");
  const CalibrationSample last = make_sample("C");
  std::vector samples(90, &first);
  samples.insert(samples.end(), 9, &second);
  samples.push_back(&last);
  const std::vector<DetectionCurve> curves = compute_curves(samples, 1);
  REQUIRE(curves.size() == 3);
  CHECK(curves[0].find_smallest_budget(90)->suite_ratio == Approx(0.03));
  CHECK(curves[0].find_smallest_budget(99)->suite_ratio == Approx(0.04));
  CHECK(curves[0].find_smallest_budget(100)->suite_ratio == Approx(1));
  CHECK(curves[0].get_first_class_ratio() == Approx(0.9));
  CHECK(curves[1].get_first_class_ratio() == Approx(0.09));
  CHECK_THAT(render_calibration(curves),
             Contains("5%               99.0%     99.0%") && Contains("|############################# |") &&
                 Contains("finds 100% of them: 100.0% or 102s.") && Contains("may not hold for real faults"));
}

TEST_CASE("no budget finds a mutant that only an unselected class kills") {
  CalibrationSample missed = make_sample("Unselected");
  missed.has_all_failures = false;
  const std::vector<DetectionCurve> curves = compute_curves({&missed}, 1);
  REQUIRE(curves.size() == 1);
  CHECK(curves[0].get_detected_ratio(1) == 0);
  CHECK_THAT(render_calibration(curves), Contains("finds 90% of them: none is sufficient"));
}
