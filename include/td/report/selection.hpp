#pragma once

// Summarizes and describes the test selection in the same way for all report formats.

#include "td/report/model.hpp"

#include <string>
#include <vector>

namespace td::report {

struct SelectionSummary {
  std::size_t selected_class_count = 0;
  std::size_t unselected_class_count = 0;
  std::size_t other_shard_class_count = 0;
  std::size_t deferred_class_count = 0; // With any Deferral. They are in none of the counts above.
  // These count the modules that have no test discovery result, whose classes and durations are unknown.
  std::size_t unselected_undiscovered_count = 0;
  std::size_t selected_undiscovered_count = 0;
  std::size_t deferred_undiscovered_count = 0;
  // These are sums of recorded test durations.
  Seconds selected_time{};
  Seconds unselected_time{};
  Seconds deferred_time{};

  bool has_deferred_tests() const { return deferred_class_count + deferred_undiscovered_count > 0; }
  // Returns true if tests do not run for a reason other than sharding, which includes a deferral.
  bool has_unselected_tests() const {
    return unselected_class_count + unselected_undiscovered_count > 0 || has_deferred_tests();
  }
};

// Returns true if td starts a test host for `module` in `mode`.
bool starts_test_host(const Module& module, Mode mode);
// Returns true if `class_plan` is selected. The actions `skip` and `run_unfiltered` of `module` override
// `class_plan.runs`.
bool is_selected(const Module& module, const ClassPlan& class_plan);
// Returns "selected", "not selected", "other shard", "deferred", "in budget" or "not run" for `class_plan`.
const char* get_selection_state(const Module& module, const ClassPlan& class_plan);

SelectionSummary summarize_selection(const Module& module);
SelectionSummary summarize_selection(const Run& run);

// Returns true if some tests did not run in `run`, so that its counts and coverage describe only part of the
// suite.
bool is_partial(const Run& run);

// Returns text such as "run 3 of 39 classes", "run all tests" or "not selected".
std::string describe_action(const Module& module, Mode mode);
// Returns the result of `describe_action`, followed by the reason of `module` if it has one.
std::string describe_plan(const Module& module, Mode mode);
// Returns a message about the deferred classes, the unselected ones and the time that those save. It is empty
// if there is no budget and all classes run.
std::string describe_savings(const Run& run);
// Returns messages that name, for each project that runs, the test configuration that applies and any filter
// that td cannot combine with its class filter.
std::vector<std::string> describe_configuration(const Run& run);
std::vector<std::string> describe_misses(const Run& run);

} // namespace td::report
