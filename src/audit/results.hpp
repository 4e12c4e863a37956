#pragma once

// The results of an audit, their statistics, and their text and JSON forms.

#include "calibration.hpp"
#include "td/report/model.hpp"

namespace td::audit {

// The fractions of the test suite that a plan selects, each from 0 to 1.
struct SelectionRatios {
  double classes = 0;
  double tests = 0;
  double time = 0;
};

// Returns the ratios that `plan` selects. `complete_plan` supplies the classes of each module for which
// `plan` has none. A ratio with a total of zero is 1.
SelectionRatios compute_selection_ratios(const report::Run& plan, const report::Run& complete_plan);
// Returns text such as "25.0% of classes, 20.0% of tests, 10.0% of test time".
std::string describe_ratios(const SelectionRatios& ratios);

enum class MutantOutcome : std::uint8_t {
  survived, // No test failed.
  killed,   // A test failed, and td selected every class that fails in isolation.
  missed,   // An unselected class fails in isolation with the mutant, and passes without it.
  inconclusive
};

struct MutantResult {
  std::string kind;
  std::string location;
  MutantOutcome outcome = MutantOutcome::survived;
  SelectionRatios selected;
  std::vector<std::string> missed_classes;
  std::string inconclusive_reason;
  bool is_covered = true;
  std::optional<CalibrationSample> sample; // Set if a test failed.

  // Returns true if the full test suite killed the mutant, which includes a miss.
  bool is_killed() const { return outcome == MutantOutcome::killed || outcome == MutantOutcome::missed; }
};

struct ReplayResult {
  std::string commit;
  std::string error_message; // Not empty if the commit could not be replayed.
  SelectionRatios selected;
  SelectionRatios project_level_selected; // For running all tests of each affected project.
  std::vector<std::string> unfiltered_run_reasons;
  std::string first_reason; // The reason of the first selected module.
  // Both durations include the build. They are empty in a dry run.
  std::optional<Seconds> td_duration;
  std::optional<Seconds> baseline_duration;
};

// Returns the first line of `message`. If that ends in a colon, appends the second line, which for a failed
// build is the first compiler error.
std::string summarize_error(std::string_view message);

// Returns one line for verbose output.
std::string describe_mutant_result(const MutantResult& result);

// Both functions return complete lines: a JSON document if `as_json` is true, and otherwise an escaped table.
std::string render_mutant_results(const std::vector<MutantResult>& results, std::uint64_t seed, bool as_json);
std::string render_replay_results(const std::vector<ReplayResult>& results, bool as_json);

} // namespace td::audit
