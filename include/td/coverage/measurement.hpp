#pragma once

#include "td/execution/run_tests.hpp"
#include "td/git/changed_lines.hpp"
#include "td/model/line_coverage.hpp"
#include "td/model/test_plan.hpp"
#include "td/selection/shards.hpp"
#include "td/suite/current_build.hpp"

namespace td::coverage {

// A class that the plan skips entirely or partly, and whose traces cannot supply its coverage.
struct UnmeasuredClass {
  std::size_t module;
  std::size_t class_index; // An index into ModuleSelection::classes.
  bool is_outdated;        // Code that it ran has changed. Otherwise no valid trace has its coverage.
};

// Measures the coverage of a whole suite: from valid traces, from a profiler in the test hosts of the user's
// command, and from new traces. A project is unknown if a class that may cover it has none of those.
class Measurement {
public:
  // All modules of `suite` must be built. `suite`, `map`, `build` and `changed_lines` must outlive this
  // object. `excluded_paths` are patterns for source files. Throws Error if the user's coverage settings are
  // invalid.
  Measurement(const suite::TestSuite& suite, const MapContents& map, suite::CurrentBuild& build,
              const git::ChangedLines& changed_lines, const std::vector<std::string>& excluded_paths);
  ~Measurement();

  // Adds the traces of the classes that `plan` skips, and expects the classes that it selects in `shard`.
  // Returns the additional classes that it expects. It must be called once, before the following methods.
  std::vector<UnmeasuredClass> add_plan(const TestPlan& plan, const selection::Shard& shard);

  // Attaches the profiler to `job`, which is about to run tests of `module`, if that is possible.
  void attach_profiler(std::size_t module, execution::Job& job);
  // Records that a test host of `module` crashed or hung.
  void add_host_failure(std::size_t module);
  // Adds the traces in `map` that were recorded at or after `started`, for the classes that are still
  // expected. `map` must outlive this object.
  void add_new_traces(const MapContents& map, Timestamp started);
  // Returns true if a class is expected, and no profiler was attached for it.
  bool has_expected_classes() const;

  SuiteCoverage compute_coverage();

private:
  struct State;
  std::unique_ptr<State> m_state;
};

} // namespace td::coverage
