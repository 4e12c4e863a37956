#pragma once

#include "results.hpp"
#include "test_driver.hpp"

namespace td::audit {

// Tests mutants, one at a time, in one scratch repository. Only the thread that created it may use it.
class MutantTester {
public:
  // Builds the repository that `options` names, and runs all classes without a mutant, to measure their
  // duration and to exclude those that already fail. If `aged_map` is not empty, each killed mutant is also
  // planned with it.
  MutantTester(const commands::Options& options, const fs::path& aged_map);

  const TestDriver& get_driver() const { return m_driver; }
  // Returns the classes that fail without a mutant.
  const FailedClasses& get_baseline_failures() const { return m_baseline_failures; }

  // The result is inconclusive if the failing classes are not found within `time_limit`.
  MutantResult test_mutant(const Mutant& mutant, Seconds time_limit = Seconds::max());

private:
  using TestClasses = std::vector<TestClass>;
  using ClassNames = std::set<std::string>;

  struct ModuleBaseline {
    TestClasses passing_classes;
    Seconds duration;                               // Of the test host, with all classes.
    std::map<std::string, Seconds> class_durations; // Empty until the baseline has run.
  };

  // An unselected class, or the unselected methods of a class, that failed with a mutant.
  struct MissCandidate {
    std::size_t module_index;
    TestClass test_class;
  };

  struct Failures {
    bool is_killed = false;
    CalibrationSample sample;
    std::vector<MissCandidate> candidates;
  };

  // Runs the modules that can load the injected `mutant`.
  Failures find_failures(const Mutant& mutant);
  void test_module(std::size_t module_index, Failures& failures);
  // Returns the selected classes among `classes` in td's order.
  TestClasses order_selected_classes(std::size_t module_index, const TestClasses& classes) const;
  // Throws Error if the time limit of the current mutant expires.
  ModuleResult run_classes(std::size_t module_index, const TestClasses& classes);
  bool passes_in_isolation(const MissCandidate& candidate);
  // Returns the names of those of `classes` that fail. If the test host crashes or hangs, bisects `classes`.
  ClassNames find_failing_classes(std::size_t module_index, const TestClasses& classes);
  // Returns the name of the first of `classes` that fails, and possibly of others.
  ClassNames find_first_failing_class(std::size_t module_index, const TestClasses& classes);
  // Builds again if the build output still has a mutant of a source or data file.
  void restore_build();

  TestDriver m_driver;
  report::Run m_baseline_plan;
  std::optional<TestDriver> m_aged_driver;
  std::vector<ModuleBaseline> m_baselines; // Indexed by module.
  FailedClasses m_baseline_failures;
  bool m_is_build_mutated = false;
  Stopwatch m_mutant_stopwatch;
  Seconds m_time_limit = Seconds::max(); // Of the current mutant.
};

} // namespace td::audit
