#pragma once

#include "td/commands/commands.hpp"
#include "td/commands/session.hpp"

// What the commands do when td's model of the test projects may differ from dotnet's: they run the user's
// `dotnet test` command unchanged, build included.
namespace td::commands {

// Returns a run whose only module represents the user's command. One shard runs it.
report::Run plan_fallback(const Session& session, report::Mode mode);

// Prints the plan, and runs and reports the command unless `Options::dry_run` is set.
ExitStatus run_fallback(const Session& session, report::Mode mode);

} // namespace td::commands
