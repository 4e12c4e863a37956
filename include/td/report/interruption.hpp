#pragma once

// An interrupted run is represented by one failed result, "td.Interrupted", in a separate module. Every
// report format can express that, so no consumer of a report, or of a merge of reports, sees a passed run.

#include "td/report/results.hpp"

namespace td::report {

// Appends the interruption's module to `run.modules`.
void add_interruption(Run& run);

// Returns true if `module` was added by `add_interruption`, and so is not a test project.
bool is_interruption(const Module& module);

// Returns true if `run`, or a run that was merged into it, was interrupted.
bool is_interrupted(const Run& run);

// Returns the heading of a report: "Interrupted" for an interrupted run, and otherwise `format_title(run,
// totals)`.
std::string format_heading(const Run& run, const Totals& totals);

} // namespace td::report
