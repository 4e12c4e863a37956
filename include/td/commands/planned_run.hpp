#pragma once

#include "td/commands/session.hpp"
#include "td/execution/run_tests.hpp"
#include "td/selection/budget.hpp"
#include "td/suite/current_build.hpp"

namespace td::commands {

struct PlannedRun {
  TestPlan plan;
  report::Run run; // `plan` as text for the reports, which later also receives the results.
  std::unique_ptr<suite::CurrentBuild> build;
  // These are empty unless the caller or the priority options request a ranking.
  selection::Ranking ranking; // Includes the deferred classes.
  selection::Ranking budget_ranking;
  selection::ItemIndices scheduled_items; // The items of `ranking` that `plan` runs.
};

enum class Canaries : std::uint8_t { run, omit };

// Diffs, prunes, builds, selects and applies the budget: the steps of `td test` before it starts the user's
// command.
PlannedRun plan_run(Session& session, Canaries canaries = Canaries::run,
                    selection::Rankings rankings = selection::Rankings::none);

struct Jobs {
  std::vector<execution::Job> jobs;
  std::vector<std::size_t> module_indices; // Parallel to `jobs`.
};

// Returns a job for each module that `plan` does not skip. In shadow mode, all modules run unfiltered.
Jobs make_jobs(const Session& session, const TestPlan& plan);

} // namespace td::commands
