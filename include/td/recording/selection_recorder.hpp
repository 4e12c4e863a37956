#pragma once

#include "td/recording/recording.hpp"

namespace td::recording {

class Recorder;
class WorkerPool;

// Runs the classes that `td test` has selected under the tracer, and stores their traces. Its functions throw
// Error if the map cannot be written.
class SelectionRecorder {
public:
  struct BatchResult {
    Results results;
    TestPlan remaining; // The classes and modules that `dotnet test` must still run.
  };

  // Confirms the valid traces of `plan`, which was made for the built `suite`. All arguments must outlive
  // this object.
  SelectionRecorder(suite::TestSuite& suite, const TestPlan& plan, const Options& options,
                    suite::CurrentBuild& build, WorkerPool& workers, const Listener& listener,
                    Logger& logger);
  ~SelectionRecorder();

  // Records the classes of `batch`, which is a part of the plan, as far as that keeps the verdict and the
  // outputs of `dotnet test`.
  BatchResult record_batch(const TestPlan& batch);
  // If `has_passed` is set, also records the classes that `dotnet test` has run in one process because they
  // share changed state. Those results are not reported again.
  void finish_recording(bool has_passed);

private:
  // Returns why `dotnet test` must run all selected classes of `module`, or an empty string.
  std::string find_obstacle(std::size_t module) const;
  void confirm_module(std::size_t module);
  // Discovers the modules that `traced` runs and that have no valid discovery trace. Makes `traced` skip each
  // that cannot be recorded.
  void discover_modules(TestPlan& traced);

  suite::TestSuite& m_suite;
  const TestPlan& m_plan;
  Listener m_listener;
  selection::Policy m_policy;
  std::unique_ptr<Recorder> m_recorder;
  TestPlan m_linked_classes;
  std::set<std::size_t> m_discovered_modules;
  std::set<std::size_t> m_excluded_modules;
};

} // namespace td::recording
