#include "calibration.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace td::audit {

namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::array k_budget_percentages{1, 2, 5, 10, 20, 50, 100};
constexpr std::array<std::size_t, 3> k_target_percentages{90, 99, 100};
constexpr std::size_t k_chart_width = 30;

bool has_failed_class(const selection::WorkItem& item, const FailedClasses& failed_classes) {
  if (item.class_names.front().empty()) {
    return std::ranges::count(failed_classes, item.module, &FailedClasses::value_type::first) > 0;
  }
  return std::ranges::any_of(item.class_names, [&](const std::string& name) {
    return failed_classes.contains({item.module, name});
  });
}

template <typename Reorder>
std::optional<Detection> find_reordered_detection(const CalibrationSample& sample, const Reorder& reorder) {
  selection::Ranking ranking = sample.ranking;
  reorder(ranking.items);
  selection::accumulate_times(ranking);
  return find_detection(ranking, sample.failed_classes);
}

template <typename Predicate>
double compute_matching_ratio(const std::vector<std::optional<Detection>>& detections,
                              const Predicate& matches) {
  const auto count = std::ranges::count_if(detections, [&](const std::optional<Detection>& detection) {
    return detection && matches(*detection);
  });
  return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(detections.size(), 1));
}

// `get_ratio` returns the value of a curve in this row. The bar is that of the first curve.
template <typename GetRatio>
std::string format_chart_row(const std::string& label, const std::vector<DetectionCurve>& curves,
                             const GetRatio& get_ratio) {
  std::string row = fmt::format("{:<12}", label);
  for (const DetectionCurve& curve : curves) {
    row += fmt::format("{:>9.1f}%", get_ratio(curve) * 100);
  }
  const auto bar_size = static_cast<std::size_t>(get_ratio(curves.front()) * k_chart_width);
  return fmt::format("{}  |{:<{}}|\n", row, std::string(bar_size, '#'), k_chart_width);
}

// Rounds up, so that the printed budget is sufficient.
std::string format_budget(const std::optional<Detection>& budget) {
  return budget ? fmt::format("{:.1f}% or {}s", std::max(std::ceil(budget->suite_ratio * 1000), 1.0) / 10,
                              std::ceil(budget->wall_time.count()))
                : "none is sufficient";
}

OrderedJson serialize_detection(const std::optional<Detection>& detection) {
  return detection ? OrderedJson{{"rank", detection->rank},
                                 {"budget", detection->suite_ratio},
                                 {"seconds", detection->wall_time.count()}}
                   : OrderedJson();
}

OrderedJson serialize_ranking(const selection::Ranking& ranking, const FailedClasses& failed_classes) {
  OrderedJson items = OrderedJson::array();
  for (const selection::WorkItem& item : ranking.items) {
    OrderedJson changes = OrderedJson::array();
    // The changes of the base are numerous, and unrelated to the mutant.
    for (std::size_t index = 0; item.origin != selection::ChangeOrigin::base && index < item.changes.size();
         ++index) {
      const selection::CoveredChange& change = item.changes[index];
      changes.push_back({{"subject", to_hex(change.subject)},
                         {"dependency", change.dependency},
                         {"namesType", change.is_type_named},
                         {"namesMember", change.is_member_named}});
    }
    items.push_back({{"module", item.module},
                     {"classes", item.class_names},
                     {"failed", has_failed_class(item, failed_classes)},
                     {"priority", static_cast<int>(item.priority)},
                     {"required", item.is_required},
                     {"tests", item.test_count},
                     {"startupSeconds", item.cost.startup.count()},
                     {"warmupSeconds", item.cost.warmup.count()},
                     {"seconds", item.cost.serial.count()},
                     {"changes", std::move(changes)}});
  }
  return {{"detection", serialize_detection(find_detection(ranking, failed_classes))},
          {"suiteSeconds", ranking.suite_time.count()},
          {"items", std::move(items)}};
}

} // namespace

std::optional<Detection> find_detection(const selection::Ranking& ranking,
                                        const FailedClasses& failed_classes) {
  const auto item = std::ranges::find_if(ranking.items, [&](const selection::WorkItem& candidate) {
    return has_failed_class(candidate, failed_classes);
  });
  if (item == ranking.items.end()) {
    return std::nullopt;
  }
  return Detection{static_cast<std::size_t>(item - ranking.items.begin()) + 1, item->suite_ratio,
                   item->wall_time};
}

double DetectionCurve::get_first_class_ratio() const {
  return compute_matching_ratio(detections, [](const Detection& detection) { return detection.rank == 1; });
}

double DetectionCurve::get_detected_ratio(double suite_ratio) const {
  return compute_matching_ratio(
      detections, [&](const Detection& detection) { return detection.suite_ratio <= suite_ratio; });
}

std::optional<Detection> DetectionCurve::find_smallest_budget(std::size_t percentage) const {
  std::vector<double> ratios;
  std::vector<Seconds> times;
  for (const std::optional<Detection>& detection : detections) {
    if (detection) {
      ratios.push_back(detection->suite_ratio);
      times.push_back(detection->wall_time);
    }
  }
  const std::size_t count = (detections.size() * percentage + 99) / 100;
  if (count == 0 || count > ratios.size()) {
    return std::nullopt;
  }
  std::ranges::sort(ratios);
  std::ranges::sort(times);
  return Detection{.suite_ratio = ratios[count - 1], .wall_time = times[count - 1]};
}

std::vector<DetectionCurve> compute_curves(const std::vector<const CalibrationSample*>& samples,
                                           std::uint64_t seed) {
  DetectionCurve current{"td", "td"};
  DetectionCurve aged{"Old map", "oldMap"};
  DetectionCurve quickest{"Quickest", "quickestFirst"};
  DetectionCurve shuffled{"Random", "random"};
  std::mt19937_64 generator(seed);
  for (const CalibrationSample* sample : samples) {
    current.detections.push_back(find_detection(sample->ranking, sample->failed_classes));
    // Another order may start with a class whose outcome is unknown.
    if (!sample->has_all_failures) {
      continue;
    }
    if (sample->aged_ranking) {
      aged.detections.push_back(find_detection(*sample->aged_ranking, sample->failed_classes));
    }
    quickest.detections.push_back(
        find_reordered_detection(*sample, [](std::vector<selection::WorkItem>& items) {
          std::ranges::sort(items, std::less(), [](const selection::WorkItem& item) {
            return std::tuple(item.cost.get_serial_time(), item.module,
                              std::string_view(item.class_names.front()));
          });
        }));
    shuffled.detections.push_back(find_reordered_detection(
        *sample, [&](std::vector<selection::WorkItem>& items) { std::ranges::shuffle(items, generator); }));
  }
  std::vector<DetectionCurve> curves{current, aged, quickest, shuffled};
  std::erase_if(curves, [](const DetectionCurve& curve) { return curve.detections.empty(); });
  return curves;
}

std::string render_calibration(const std::vector<DetectionCurve>& curves) {
  if (curves.empty()) {
    return "";
  }
  std::string text = fmt::format(
      "\nKilled mutants that a budget finds, by the order of the selected classes:\n{:<12}", "Budget");
  for (const DetectionCurve& curve : curves) {
    text += fmt::format("{:>10}", curve.title);
  }
  text += "  td\n" + format_chart_row("first class", curves, [](const DetectionCurve& curve) {
            return curve.get_first_class_ratio();
          });
  for (const int percentage : k_budget_percentages) {
    text += format_chart_row(fmt::format("{}%", percentage), curves, [&](const DetectionCurve& curve) {
      return curve.get_detected_ratio(percentage / 100.0);
    });
  }
  for (const std::size_t percentage : k_target_percentages) {
    text += fmt::format("Smallest --budget that finds {}% of them: {}.\n", percentage,
                        format_budget(curves.front().find_smallest_budget(percentage)));
  }
  return text + "Results on mutants may not hold for real faults.\n\n";
}

OrderedJson serialize_calibration(const std::vector<DetectionCurve>& curves) {
  OrderedJson json = OrderedJson::object();
  for (const DetectionCurve& curve : curves) {
    OrderedJson& entry = json[curve.json_name] = {{"faults", curve.detections.size()},
                                                  {"firstClass", curve.get_first_class_ratio()}};
    for (const int percentage : k_budget_percentages) {
      entry["foundWithin"][fmt::format("{}%", percentage)] = curve.get_detected_ratio(percentage / 100.0);
    }
    for (const std::size_t percentage : k_target_percentages) {
      OrderedJson& budget = entry["smallestBudget"][fmt::format("{}%", percentage)] =
          serialize_detection(curve.find_smallest_budget(percentage));
      if (budget.is_object()) {
        budget.erase("rank");
      }
    }
  }
  return json;
}

OrderedJson serialize_sample(const CalibrationSample& sample) {
  OrderedJson json{{"allFailuresKnown", sample.has_all_failures},
                   {"order", serialize_ranking(sample.ranking, sample.failed_classes)}};
  if (sample.aged_ranking) {
    json["oldMapOrder"] = serialize_ranking(*sample.aged_ranking, sample.failed_classes);
  }
  return json;
}

} // namespace td::audit
