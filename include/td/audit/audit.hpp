#pragma once

#include "td/audit/mutations.hpp"
#include "td/commands/commands.hpp"

namespace td::audit {

struct Options {
  std::size_t mutant_count = 100;
  std::vector<std::string> kinds; // Empty to use all mutation kinds.
  std::uint64_t seed = 1;
  std::size_t commit_count =
      0; // If not zero, the audit replays this many commits instead of injecting mutants.
  // The number of commits between the recording and a replayed commit's parent. For mutants, if not zero, the
  // age of a second map with which budgets are calibrated too.
  std::size_t map_age = 0;
  std::size_t worker_count = 0; // The number of mutants that are tested at once, or zero to choose it.
  Seconds time_limit = std::chrono::minutes(30);
  bool as_json = false;
};

// Runs `td audit` in a scratch copy, without modifying the repository or its map. Returns ExitStatus::failed
// if td missed a failing class. Throws Error after the summary if no mutant was killed, and Interrupted after
// the summary so far.
commands::ExitStatus run_audit(const commands::Options& command_options, const Options& options,
                               commands::Terminal& terminal);

} // namespace td::audit
