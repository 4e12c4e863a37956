#include "td/audit/audit.hpp"

#include "history.hpp"
#include "mutation_testing.hpp"
#include "td/base/error.hpp"

#include <algorithm>

namespace td::audit {

commands::ExitStatus run_audit(const commands::Options& command_options, const Options& options,
                               commands::Terminal& terminal) {
  const ScratchRepository repository(command_options);
  if (options.commit_count > 0) {
    terminal.print_lines(
        render_replay_results(replay_history(repository, options, terminal), options.as_json));
    platform::throw_if_interrupted();
    return commands::ExitStatus::passed;
  }
  const std::vector<MutantResult> results = test_mutants(repository, command_options, options, terminal);
  terminal.print_lines(render_mutant_results(results, options.seed, options.as_json));
  platform::throw_if_interrupted();
  if (std::ranges::none_of(results, &MutantResult::is_killed)) {
    throw Error(
        "the audit is inconclusive, because no mutant broke a test; try a larger --faults or --time-limit");
  }
  const bool has_miss = std::ranges::count(results, MutantOutcome::missed, &MutantResult::outcome) > 0;
  return has_miss ? commands::ExitStatus::failed : commands::ExitStatus::passed;
}

} // namespace td::audit
