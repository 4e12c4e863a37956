#pragma once

#include "td/model/startup.hpp"
#include "td/planning/change_set.hpp"
#include "td/selection/ranking.hpp"
#include "td/selection/selector.hpp"
#include "td/suite/current_build.hpp"

namespace td::planning {

struct PlanResult {
  TestPlan plan;
  std::vector<std::string> warnings; // Each says why more tests may run than the changes require.
  Seconds build_time{};
  selection::RunEstimate suite_estimate;    // For all classes.
  selection::RunEstimate selected_estimate; // For the selected classes of all shards.
  // These are empty unless selection::Rankings requests them.
  selection::Ranking ranking;
  selection::Ranking budget_ranking;
};

enum class BuildScope : std::uint8_t { unpruned_modules, all_modules };

// Runs the class or method of `trace` in the module at index `module`, whose classes are `discovered`.
using RunCanary = std::function<CanaryRun(std::size_t module, const std::vector<TestClass>& discovered,
                                          const Trace& trace)>;

// Collects the inputs of selection::select_tests and calls it for each module: prunes, builds, and discovers
// tests. Reconfigures the modules of `suite` after the build. Throws Error if the build fails. If
// `run_canary` is empty, no test runs, and the plan selects the classes with conditional traces.
PlanResult plan_tests(suite::TestSuite& suite, const MapContents& map, const selection::Policy& policy,
                      ChangeSet& changes, BuildScope scope, suite::CurrentBuild& build,
                      const RunCanary& run_canary, Logger& logger,
                      selection::Rankings rankings = selection::Rankings::none);

} // namespace td::planning
