#pragma once

#include "td/commands/commands.hpp"
#include "td/commands/planned_run.hpp"
#include "td/coverage/measurement.hpp"

namespace td::commands {

// The coverage report and the gate of one command. Unless the options request one of them, no method has an
// effect.
class CoverageRun {
public:
  // Sets `session.coverage` while it exists. `session` must have its projects, and no plan yet.
  explicit CoverageRun(Session& session);
  CoverageRun(const CoverageRun&) = delete;
  CoverageRun& operator=(const CoverageRun&) = delete;
  ~CoverageRun();

  // Makes a recording include the untraceable classes, whose earlier coverage may be outdated.
  void forget_untraceable_classes();
  // Reads the traces of the classes that `plan` skips. If `build` is null, it reads the build again.
  void add_plan(const TestPlan& plan, std::unique_ptr<suite::CurrentBuild> build = nullptr);
  // Is like add_plan, and also selects in `plan` and `run` the classes whose traces cannot supply their
  // coverage. Returns true if there are any.
  bool extend_plan(TestPlan& plan, report::Run& run, std::unique_ptr<suite::CurrentBuild> build);
  // Must be called for `jobs` before they run.
  void attach_profiler(Jobs& jobs);
  // Sets `run.coverage`. Classes that ran without the profiler need a trace from this command in the map
  // file.
  void finish_report(report::Run& run);

private:
  Session& m_session;
  git::ChangedLines m_changed_lines;
  std::string m_diff_error;
  std::unique_ptr<suite::CurrentBuild> m_build;
  std::unique_ptr<coverage::Measurement> m_measurement;
  std::vector<coverage::UnmeasuredClass> m_unmeasured_classes;
};

// Sets `run.coverage`, if it is requested, for a command that td cannot model. All coverage is then unknown.
void add_unknown_coverage(const Session& session, report::Run& run);

// Sets `run.coverage` from the merged reports in `suite`, and from the changes in the repository.
void add_merged_coverage(const Options& options, SuiteCoverage suite, report::Run& run);

// Returns the status that the tests of `run` and its gate give. A failed test takes precedence.
ExitStatus get_exit_status(const report::Run& run);

} // namespace td::commands
