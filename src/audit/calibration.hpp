#pragma once

// How soon the order of the selected classes finds the killed mutants, and which budget that takes.

#include "td/selection/ranking.hpp"

#include <nlohmann/json_fwd.hpp>

#include <set>

namespace td::audit {

// Pairs of a module index and a class name.
using FailedClasses = std::set<std::pair<std::size_t, std::string>>;

// The data of one killed mutant.
struct CalibrationSample {
  FailedClasses failed_classes;
  // False if a test host crashed or hung, so that only the first failing class in `ranking` is known.
  bool has_all_failures = true;
  selection::Ranking ranking;
  std::optional<selection::Ranking> aged_ranking; // With the map of --map-age.
};

// The first item of an order that has a failing class.
struct Detection {
  std::size_t rank = 0; // From 1.
  double suite_ratio = 0;
  Seconds wall_time{};
};

std::optional<Detection> find_detection(const selection::Ranking& ranking,
                                        const FailedClasses& failed_classes);

// The detections of one order, one for each mutant.
struct DetectionCurve {
  const char* title = "";
  const char* json_name = "";
  std::vector<std::optional<Detection>> detections;

  double get_first_class_ratio() const;
  // Returns the fraction of the mutants that a budget of `suite_ratio` finds.
  double get_detected_ratio(double suite_ratio) const;
  // Returns the smallest budget, in both units, that finds `percentage` of the mutants. Returns std::nullopt
  // if none does.
  std::optional<Detection> find_smallest_budget(std::size_t percentage) const;
};

// Returns the curve of td's order, that of the aged map if there is one, and those of two other orders of the
// same classes: the quickest first, and one shuffle with `seed`.
std::vector<DetectionCurve> compute_curves(const std::vector<const CalibrationSample*>& samples,
                                           std::uint64_t seed);

// Returns complete lines with a table and a chart of `curves`, which is a result of compute_curves.
std::string render_calibration(const std::vector<DetectionCurve>& curves);
nlohmann::ordered_json serialize_calibration(const std::vector<DetectionCurve>& curves);
// Returns the detections of `sample` and all inputs of its orders, from which others can be computed.
nlohmann::ordered_json serialize_sample(const CalibrationSample& sample);

} // namespace td::audit
