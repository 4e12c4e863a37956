#pragma once

#include "td/commands/session.hpp"
#include "td/recording/selection_recorder.hpp"
#include "td/recording/worker_pool.hpp"

namespace td::commands {

// The recording part of `td test --record`. If the map cannot be written, it leaves the tests to `dotnet
// test`.
class TracedRun {
public:
  // All arguments must outlive this object.
  TracedRun(Session& session, const TestPlan& plan, report::Run& run, publish::Reporter& reporter);

  // Runs the part of `batch` that can be recorded.
  recording::SelectionRecorder::BatchResult record_batch(const TestPlan& batch);
  void finish_recording();

private:
  // Calls `step`. Returns false, and ends the recording, if it throws Error.
  bool try_step(const std::function<void()>& step);
  void add_note(const std::string& message);
  void print_failures(const std::vector<TestResult>& tests);
  void print_class(const std::vector<TestResult>& tests);

  Session& m_session;
  report::Run& m_run;
  publish::Reporter& m_reporter;
  recording::Listener m_listener;
  std::set<std::pair<std::string, std::string>> m_printed_failures; // By class and display name.
  suite::CurrentBuild m_build;
  recording::WorkerPool m_workers; // Unused if the session has a pool.
  std::optional<recording::SelectionRecorder> m_recorder;
};

} // namespace td::commands
