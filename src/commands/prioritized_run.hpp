#pragma once

#include "td/commands/planned_run.hpp"

// The steps that apply a ranking to a plan and to its report.
namespace td::commands {

// Adds `planned.ranking` to `planned.run`, and schedules all its items.
void describe_ranking(PlannedRun& planned);

// Restricts `planned` to the part of the selection that the budget options of `session` request.
void apply_budget(const Session& session, PlannedRun& planned);

// Restricts `planned` to the items at `indices`, and reports the other scheduled classes with `deferral`.
void defer_other_items(selection::ItemIndices indices, report::Deferral deferral, PlannedRun& planned);

} // namespace td::commands
