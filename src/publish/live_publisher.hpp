#pragma once

#include "run_publisher.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

namespace td::publish {

// Runs a RunPublisher on a worker thread, so that a slow service never blocks the tests.
class LivePublisher {
public:
  LivePublisher(const AzureBuild& build, const ReportOptions& options, const report::Run& plan,
                DiagnosticQueue& diagnostics);
  LivePublisher(const LivePublisher&) = delete;
  LivePublisher& operator=(const LivePublisher&) = delete;
  // Aborts the test run unless finish_run was called.
  ~LivePublisher();

  // Returns the environment variables that make Microsoft's extension publish to the test run. If a module
  // needs them, blocks until the run exists.
  platform::Environment get_environment();
  void add_result(std::size_t module_index, const TestResult& test);
  void begin_rerun(std::size_t module_index);
  // Blocks until the results of `run` are published and the test run is closed.
  void finish_run(const report::Run& run);

private:
  void post_task(std::function<void()> task);
  void process_tasks();
  void stop_worker();

  DiagnosticQueue& m_diagnostics;
  int m_build_id;
  Seconds m_batch_interval;
  std::vector<bool> m_publishes_itself;
  std::stop_source m_stop_source;
  RunPublisher m_publisher;

  std::mutex m_mutex;
  std::condition_variable_any m_changed;
  std::deque<std::function<void()>> m_tasks;
  bool m_is_finishing = false; // If true, no further task will be queued.
  std::future<void> m_worker;
};

} // namespace td::publish
