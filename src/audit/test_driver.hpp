#pragma once

#include "mutants.hpp"
#include "td/commands/options.hpp"
#include "td/model/test_class.hpp"
#include "td/suite/test_suite.hpp"

#include <memory>

namespace td::audit {

// Plans and runs tests as `td test` does, without console output.  A `module_index` is an index into
// `report::Run::modules` of any plan.
class TestDriver {
public:
  // Loads the map and the projects that `options` names.
  explicit TestDriver(commands::Options options);
  ~TestDriver();

  SolutionLayout get_solution_layout() const;
  const suite::TestSuite& get_suite() const;
  const MapContents& get_map() const;
  // Returns true if the user's targets hook the test run of a module.
  bool has_test_hooks() const;

  // Each of these creates a plan, makes it the current plan and returns it. They throw Error if a build
  // fails. Plans for the changes that git reports.
  report::Run plan_changes();
  // Plans with no project pruned, so that the plan contains every class.
  report::Run plan_all_projects();
  // Plans for an injected mutant. If `changed_path` is not empty, its build output was modified and no
  // build runs, because a build would overwrite the mutant. Otherwise all projects are built, even if the
  // plan prunes them.
  report::Run plan_mutant(const std::string& changed_path);

  // Returns the order that a budget would divide for a mutant that is already built. Runs no canary, and
  // leaves the current plan unchanged.
  selection::Ranking rank_built_mutant(const std::string& changed_path);
  // Throws Error if the build fails.
  void rebuild_all_projects();

  // These query the current plan. A pruned module has no discovered classes.
  std::vector<TestClass> get_discovered_classes(std::size_t module_index) const;
  const selection::Ranking& get_budget_ranking() const; // Only plan_mutant computes it.
  bool is_class_selected(std::size_t module_index, const std::string& class_name) const;
  bool is_test_selected(std::size_t module_index, const TestResult& test) const;

  // Prepares `run_classes` for a module, with the classes that the current plan has discovered.
  void prepare_test_host(std::size_t module_index);
  // Runs exactly `classes` in one test host, which is stopped after `timeout`.
  ModuleResult run_classes(std::size_t module_index, const std::vector<TestClass>& classes, Seconds timeout);

  // Runs the tests that the current plan selects, and returns the elapsed time.
  Seconds measure_selected_tests();
  // Runs all tests without a filter, and returns the elapsed time plus the time to build all projects.
  Seconds measure_baseline();

private:
  struct State;
  std::unique_ptr<State> m_state;
};

} // namespace td::audit
