#pragma once

#include "td/commands/commands.hpp"
#include "td/commands/session.hpp"
#include "td/suite/current_build.hpp"

namespace td::commands {

// Returns a report model with the configuration of each module of `session`, and without a plan.
report::Run make_run(const Session& session, report::Mode mode);

// Sets the actions, reasons and classes of the modules of `run` from `plan`.
void describe_plan(const TestPlan& plan, suite::CurrentBuild& build, report::Run& run);

// Writes and publishes the reports of `run`, prints its summary, and returns its status.
ExitStatus finish_run(report::Run& run, publish::Reporter& reporter, Terminal& terminal);

} // namespace td::commands
