#pragma once

// Describes the order of the selected classes, and those that a run defers.

#include "td/report/model.hpp"

namespace td::report {

// Returns the lines that list the order of `run`. Unless `is_verbose`, they list only its start.
std::vector<std::string> describe_order(const Run& run, bool is_verbose);
// Returns the lines that explain `class_plan.rank`, which must not be zero.
std::vector<std::string> describe_rank(const Run& run, const ClassPlan& class_plan);

// Returns a message with the number of selected classes and tests and their share of the recorded time.
std::string describe_selection_totals(const Run& run);

// Returns a message about the selected classes that do not run because of a budget or a failure, or an empty
// string if there is neither.
std::string describe_deferrals(const Run& run);
// Returns the percentage, rounded down, of the changes that the selection covers and that `run` exercises.
std::size_t get_exercised_percentage(const Run& run);

} // namespace td::report
