#include "results.hpp"

#include "td/base/text.hpp"
#include "td/report/plain_text.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace td::audit {

namespace {

using Json = nlohmann::ordered_json;

constexpr int k_json_version = 1;
constexpr double k_significance_level = 0.05;

struct OutcomeNames {
  const char* display_name;
  const char* json_name; // Part of the released JSON format.
};

OutcomeNames get_outcome_names(MutantOutcome outcome) {
  switch (outcome) {
  case MutantOutcome::survived:
    return {"survived", "harmless"};
  case MutantOutcome::killed:
    return {"killed", "caught"};
  case MutantOutcome::missed:
    return {"missed", "missed"};
  case MutantOutcome::inconclusive:
    break;
  }
  return {"inconclusive", "inconclusive"};
}

Json serialize_ratios(const SelectionRatios& ratios) {
  return {{"classes", ratios.classes}, {"tests", ratios.tests}, {"time", ratios.time}};
}

Json serialize_duration(const std::optional<Seconds>& duration) {
  return duration ? Json(duration->count()) : Json();
}

std::string format_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string format_percentage(double ratio) {
  return fmt::format("{:.1f}%", ratio * 100);
}

std::string format_optional_duration(const std::optional<Seconds>& duration) {
  return duration ? format_duration(*duration) : "-";
}

void add_ratios(SelectionRatios& sum, const SelectionRatios& addend) {
  sum = {sum.classes + addend.classes, sum.tests + addend.tests, sum.time + addend.time};
}

struct MutantStatistics {
  std::size_t mutant_count = 0;
  std::size_t killed_count = 0; // By the full test suite, so this includes the misses.
  std::size_t miss_count = 0;
  std::size_t inconclusive_count = 0;
  // The sum over the killed mutants only, because a mutant in uncovered code would lower the mean.
  SelectionRatios ratio_sum;

  void add_result(const MutantResult& result) {
    ++mutant_count;
    miss_count += result.outcome == MutantOutcome::missed ? 1 : 0;
    inconclusive_count += result.outcome == MutantOutcome::inconclusive ? 1 : 0;
    if (result.is_killed()) {
      ++killed_count;
      add_ratios(ratio_sum, result.selected);
    }
  }

  SelectionRatios compute_mean_ratios() const {
    const auto divisor = static_cast<double>(std::max<std::size_t>(killed_count, 1));
    return {ratio_sum.classes / divisor, ratio_sum.tests / divisor, ratio_sum.time / divisor};
  }

  // Returns the one-sided Clopper-Pearson upper bound of the miss rate.
  double compute_miss_rate_bound() const {
    return killed_count == 0 ? 1
                             : boost::math::binomial::find_upper_bound_on_p(static_cast<double>(killed_count),
                                                                            static_cast<double>(miss_count),
                                                                            k_significance_level);
  }

  Json to_json() const {
    return {{"faults", mutant_count},
            {"breaking", killed_count},
            {"misses", miss_count},
            {"missRateBound", compute_miss_rate_bound()},
            {"inconclusive", inconclusive_count},
            {"meanSelected", serialize_ratios(compute_mean_ratios())}};
  }

  std::string format_row(std::string_view label) const {
    const SelectionRatios mean = compute_mean_ratios();
    return fmt::format("{:<14}{:>7}{:>8}{:>8}{:>14}{:>9}{:>8}{:>8}\n", label, mutant_count, killed_count,
                       miss_count, inconclusive_count, format_percentage(mean.classes),
                       format_percentage(mean.tests), format_percentage(mean.time));
  }
};

struct MutantSummary {
  MutantStatistics total;
  std::map<std::string, MutantStatistics> statistics_by_kind;
  std::vector<DetectionCurve> curves;
};

std::string render_mutants_json(const std::vector<MutantResult>& results, const MutantSummary& summary,
                                std::uint64_t seed) {
  Json json{{"version", k_json_version},
            {"seed", seed},
            {"conclusive", summary.total.killed_count > 0},
            {"total", summary.total.to_json()},
            {"calibration", serialize_calibration(summary.curves)},
            {"kinds", Json::object()},
            {"faults", Json::array()}};
  for (const auto& [kind, statistics] : summary.statistics_by_kind) {
    json["kinds"][kind] = statistics.to_json();
  }
  for (const MutantResult& result : results) {
    json["faults"].push_back({{"kind", result.kind},
                              {"where", result.location},
                              {"effect", get_outcome_names(result.outcome).json_name},
                              {"selected", serialize_ratios(result.selected)},
                              {"missed", result.missed_classes},
                              {"remark", result.inconclusive_reason},
                              {"covered", result.is_covered}});
    if (result.sample) {
      json["faults"].back().update(serialize_sample(*result.sample));
    }
  }
  return format_json(json);
}

std::string render_mutants_table(const std::vector<MutantResult>& results, const MutantSummary& summary,
                                 std::uint64_t seed) {
  std::string text = "Kind          Mutants  Killed  Misses  Inconclusive  Classes   Tests    Time\n";
  for (const auto& [kind, statistics] : summary.statistics_by_kind) {
    text += statistics.format_row(kind);
  }
  text += summary.total.format_row("all");
  text += "Killed: by the full test suite. Classes, Tests and Time: the mean selected for a killed mutant.\n";
  text += render_calibration(summary.curves);
  for (const MutantResult& result : results) {
    if (result.outcome == MutantOutcome::missed) {
      text += fmt::format("Missed: {} for the {} mutant in {}\n", join(result.missed_classes, ", "),
                          result.kind, result.location);
    }
  }
  if (summary.total.killed_count == 0) {
    return report::escape_commands(text +
                                   fmt::format("Inconclusive: no mutant broke a test (seed {}).\n", seed));
  }
  text += fmt::format("{} in {} (seed {}). With 95% confidence the miss rate is at most {}.\n",
                      format_count(summary.total.miss_count, "miss", "misses"),
                      format_count(summary.total.killed_count, "killed mutant", "killed mutants"), seed,
                      format_percentage(summary.total.compute_miss_rate_bound()));
  return report::escape_commands(text);
}

// Returns the median of each component of the field `ratios`, over the `results` that have no error.
SelectionRatios compute_median_ratios(const std::vector<ReplayResult>& results,
                                      SelectionRatios ReplayResult::* ratios) {
  const auto compute_median = [&](double SelectionRatios::* component) {
    std::vector<double> values;
    for (const ReplayResult& result : results) {
      if (result.error_message.empty()) {
        values.push_back(result.*ratios.*component);
      }
    }
    std::ranges::sort(values);
    return values.empty() ? 0 : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  };
  return {compute_median(&SelectionRatios::classes), compute_median(&SelectionRatios::tests),
          compute_median(&SelectionRatios::time)};
}

struct ReplaySummary {
  SelectionRatios median_selected;
  SelectionRatios median_project_level_selected;
  Seconds td_duration{};
  Seconds baseline_duration{};
  std::map<std::string, std::size_t> unfiltered_run_counts; // Keyed by reason.
};

std::string render_replays_json(const std::vector<ReplayResult>& results, const ReplaySummary& summary) {
  Json commits = Json::array();
  for (const ReplayResult& result : results) {
    commits.push_back({{"commit", result.commit},
                       {"problem", result.error_message},
                       {"selected", serialize_ratios(result.selected)},
                       {"wholeProjects", serialize_ratios(result.project_level_selected)},
                       {"reason", result.first_reason},
                       {"wholeRunCauses", result.unfiltered_run_reasons},
                       {"seconds", serialize_duration(result.td_duration)},
                       {"plainSeconds", serialize_duration(result.baseline_duration)}});
  }
  return format_json({{"version", k_json_version},
                      {"medianSelected", serialize_ratios(summary.median_selected)},
                      {"medianWholeProjects", serialize_ratios(summary.median_project_level_selected)},
                      {"seconds", summary.td_duration.count()},
                      {"plainSeconds", summary.baseline_duration.count()},
                      {"wholeRunCauses", summary.unfiltered_run_counts},
                      {"commits", commits}});
}

std::string render_replays_table(const std::vector<ReplayResult>& results, const ReplaySummary& summary) {
  std::string text = "Commit      Classes    Time  With td  Baseline  Reason\n";
  for (const ReplayResult& result : results) {
    text +=
        result.error_message.empty()
            ? fmt::format("{:<10.10}{:>9}{:>8}{:>9}{:>10}  {}\n", result.commit,
                          format_percentage(result.selected.classes), format_percentage(result.selected.time),
                          format_optional_duration(result.td_duration),
                          format_optional_duration(result.baseline_duration), result.first_reason)
            : fmt::format("{:<10.10}  not replayed: {}\n", result.commit, result.error_message);
  }
  text += fmt::format("Median selected: {}. Project-level selection: {} of test time.\n",
                      describe_ratios(summary.median_selected),
                      format_percentage(summary.median_project_level_selected.time));
  if (summary.baseline_duration > Seconds()) {
    text += fmt::format("Total time including builds: {} with td, {} without, a saving of {}.\n",
                        format_duration(summary.td_duration), format_duration(summary.baseline_duration),
                        format_percentage(1 - summary.td_duration / summary.baseline_duration));
  }
  for (const auto& [reason, run_count] : summary.unfiltered_run_counts) {
    text += fmt::format("{}: {}\n", format_count(run_count, "unfiltered run", "unfiltered runs"), reason);
  }
  return report::escape_commands(text);
}

} // namespace

SelectionRatios compute_selection_ratios(const report::Run& plan, const report::Run& complete_plan) {
  SelectionRatios selected_sum;
  SelectionRatios total_sum;
  for (const report::Module& module : plan.modules) {
    const auto complete_module =
        std::ranges::find_if(complete_plan.modules, [&](const report::Module& other) {
          return other.project == module.project && other.framework == module.framework;
        });
    const bool has_classes = !module.classes.empty();
    for (const report::ClassPlan& class_plan : has_classes || complete_module == complete_plan.modules.end()
                                                   ? module.classes
                                                   : complete_module->classes) {
      const SelectionRatios weight{1, static_cast<double>(class_plan.test_count),
                                   class_plan.recorded.count()};
      add_ratios(total_sum, weight);
      if (module.action == ModuleAction::run_unfiltered || (has_classes && class_plan.runs)) {
        add_ratios(selected_sum, weight);
      }
    }
  }
  const auto compute_ratio = [](double selected, double total) { return total > 0 ? selected / total : 1; };
  return {compute_ratio(selected_sum.classes, total_sum.classes),
          compute_ratio(selected_sum.tests, total_sum.tests),
          compute_ratio(selected_sum.time, total_sum.time)};
}

std::string describe_ratios(const SelectionRatios& ratios) {
  return fmt::format("{} of classes, {} of tests, {} of test time", format_percentage(ratios.classes),
                     format_percentage(ratios.tests), format_percentage(ratios.time));
}

std::string summarize_error(std::string_view message) {
  std::vector<std::string> lines = split(message, '\n');
  lines.resize(!lines.empty() && lines.front().ends_with(':') ? 2 : 1);
  return join(lines, " ");
}

std::string describe_mutant_result(const MutantResult& result) {
  return fmt::format("{} mutant in {}: {}, {} of classes selected. {}{}", result.kind, result.location,
                     get_outcome_names(result.outcome).display_name,
                     format_percentage(result.selected.classes), result.inconclusive_reason,
                     join(result.missed_classes, ", "));
}

std::string render_mutant_results(const std::vector<MutantResult>& results, std::uint64_t seed,
                                  bool as_json) {
  MutantSummary summary;
  std::vector<const CalibrationSample*> samples;
  for (const MutantResult& result : results) {
    summary.statistics_by_kind[result.kind].add_result(result);
    summary.total.add_result(result);
    if (result.is_killed() && result.sample) {
      samples.push_back(&*result.sample);
    }
  }
  summary.curves = compute_curves(samples, seed);
  return as_json ? render_mutants_json(results, summary, seed) : render_mutants_table(results, summary, seed);
}

std::string render_replay_results(const std::vector<ReplayResult>& results, bool as_json) {
  ReplaySummary summary{.median_selected = compute_median_ratios(results, &ReplayResult::selected),
                        .median_project_level_selected =
                            compute_median_ratios(results, &ReplayResult::project_level_selected)};
  for (const ReplayResult& result : results) {
    summary.td_duration += result.td_duration.value_or(Seconds());
    summary.baseline_duration += result.baseline_duration.value_or(Seconds());
    for (const std::string& reason : result.unfiltered_run_reasons) {
      ++summary.unfiltered_run_counts[reason];
    }
  }
  return as_json ? render_replays_json(results, summary) : render_replays_table(results, summary);
}

} // namespace td::audit
