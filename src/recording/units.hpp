#pragma once

#include "schedule.hpp"
#include "td/model/test_plan.hpp"

// The decisions of a recording that depend only on plans and results.
namespace td::recording {

// Returns the units that record the selected classes of the module at index `module`. A class gets one for
// each method if it is split already, or if `should_split` is set and accepts it.
std::vector<Unit> make_units(std::size_t module, const ModuleSelection& selection,
                             const std::function<bool(const ClassSelection&)>& should_split = {});

// Returns `selection` without the classes that must share a process.
ModuleSelection omit_linked_classes(ModuleSelection selection);
// Returns `selection` with only those of them that have no valid trace, or with none unless it runs them all.
ModuleSelection select_stale_linked_classes(ModuleSelection selection);
// Returns `selection` without the classes whose selected tests all have an outcome in `result`.
ModuleSelection omit_finished_classes(ModuleSelection selection, const ModuleResult& result);

std::vector<TestResult> get_class_results(const ModuleResult& result, const std::string& class_name);
Seconds sum_durations(const std::vector<TestResult>& tests);
// Returns the part of the durations of `tests`, which ran one at a time in a new process, that is spent
// loading and compiling code: the excess of the first test over the median of the others.
Seconds estimate_warmup_time(std::vector<TestResult> tests);

// Subtracts `wait_time`, which the host spent waiting for other hosts, from the longest of `tests`.
void subtract_claim_wait(Seconds wait_time, std::vector<TestResult>& tests);

// Returns the outcome of `test_class` in the `result` of a traced host. A skipped test passes if
// `is_skip_recorded` accepts it, which it must do only if the trace covers the reason for the skip.
TraceOutcome classify_result(const TestClass& test_class, const ModuleResult& result, bool is_traceable,
                             const std::function<bool(const TestResult&)>& is_skip_recorded);

// Returns why a skip in `result` may not repeat while the dependencies are valid, or an empty string if it
// repeats. `unrecorded_input` is that of the host's analysis::Observation.
std::string find_unrecorded_skip_cause(const ModuleResult& result, const std::string& unrecorded_input);

// Returns true if recording each method of `test_class` in its own host is worth the time, judging by the
// earlier `trace` of the entire class.
bool is_worth_splitting(const TestClass& test_class, const Trace& trace, Seconds split_above);

} // namespace td::recording
