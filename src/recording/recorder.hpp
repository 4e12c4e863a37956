#pragma once

#include "batch_runner.hpp"
#include "concurrency.hpp"
#include "image_cache.hpp"
#include "result_collector.hpp"
#include "td/recording/worker_pool.hpp"
#include "trace_store.hpp"

#include <condition_variable>

namespace td::recording {

// Runs classes under the tracer on the threads of a pool, and stores their traces. recorder.cpp distributes
// the work, and attempts.cpp handles the outcome of each host.
class Recorder {
public:
  // Why each module cannot be recorded.
  using Fallbacks = std::map<std::size_t, SelectionReason>;

  // `options.time_limit` counts from `started`.
  Recorder(suite::TestSuite& suite, const selection::Policy& policy, const Options& options,
           Timestamp started, suite::CurrentBuild& build, WorkerPool& workers, const Listener& listener,
           Logger& logger);

  selection::TraceValidator& get_validator(std::size_t module) { return m_validators[module]; }
  TraceStore& get_store() { return m_store; }
  // Returns the classes that reuse_discovery or discover_classes found.
  const std::vector<TestClass>& get_classes(std::size_t module) const { return m_classes[module]; }

  // Confirms a valid discovery trace of `module`. Returns false if there is none.
  bool reuse_discovery(std::size_t module);
  // Discovers the classes of `modules` under the tracer, and stores those traces.
  Fallbacks discover_classes(const std::vector<std::size_t>& modules);
  // Records the classes that the validated modules of `plan` run.
  Results record_classes(const TestPlan& plan);
  // Completes the traces with the one-time setup of databases and servers, and evicts old ones.
  void finish_recording();

private:
  // A class that failed in isolation, and is yet to run together with other classes of its module.
  struct IsolatedFailure {
    Unit unit;
    ModuleResult result;
  };

  using Task = std::function<void(execution::Launcher&)>;
  using ClassKey = std::pair<std::size_t, std::size_t>; // The module and the class index.

  enum class Isolation : std::uint8_t { shared, alone };

  std::optional<SelectionReason> discover_module(std::size_t module, execution::Launcher& launcher);
  bool should_split(std::size_t module, const ClassSelection& selection);
  void run_worker(std::size_t worker, execution::Launcher& launcher);
  // Blocks until there is a task for `worker`. Returns an empty one when all work is done.
  Task wait_for_task(std::size_t worker);

  void record_batch(const std::vector<Unit>& batch, execution::Launcher& launcher);
  // Runs `batch` as often as it takes to get a reliable outcome and observation.
  std::optional<Attempt> run_attempts(const std::vector<Unit>& batch, execution::Launcher& launcher);
  // Runs `unit` again after the failed attempt `first`, and distinguishes flakiness from the effects of
  // probes and of concurrent hosts.
  std::optional<Attempt> retry_failure(const Unit& unit, const Attempt& first, execution::Launcher& launcher);
  // Runs the classes of `module` in one host, to find which of `failures` are order-dependent.
  void record_together(std::size_t module, const std::vector<IsolatedFailure>& failures,
                       execution::Launcher& launcher);
  // Returns std::nullopt if the time limit of the recording expired first.
  std::optional<Attempt> run_batch(const std::vector<Unit>& batch, Instrumentation instrumentation,
                                   Isolation isolation, execution::Launcher& launcher);
  // These lock the mutex.
  TraceOutcome get_outcome(const Unit& unit, const Attempt& attempt);
  void discard_attempt(const Unit& unit, const Attempt& attempt);
  // Compiles those of the packages in `attempt` that later hosts of `module` will load often enough.
  void precompile_packages(std::size_t module, const Attempt& attempt);

  const TestClass& get_class(const Unit& unit) const { return m_classes[unit.module][unit.class_index]; }

  // These require the mutex.
  void schedule_units(std::vector<Unit> units);
  TraceOutcome classify_attempt(const Unit& unit, const Attempt& attempt);
  // Returns true if `unit` failed or was flaky in an earlier recording whose trace is still valid.
  bool has_failed_unchanged(const Unit& unit);
  // Stores and reports the result of `unit`, or schedules the runs that must follow it.
  void finish_unit(const Unit& unit, const Attempt& attempt, std::size_t batch_size);
  void store_trace(const Unit& unit, Trace trace, const Attempt& attempt);
  void print_progress();
  void add_final_notes();

  suite::TestSuite& m_suite;
  const selection::Policy& m_policy;
  const Options& m_options;
  WorkerPool& m_workers;
  const Listener& m_listener;
  Logger& m_logger;
  // These three are constant while the workers run classes.
  Concurrency m_concurrency;
  std::vector<std::vector<TestClass>> m_classes;
  // By module, the classes that the user's command would run in one process.
  std::map<std::size_t, std::vector<Unit>> m_joint_units;

  std::mutex m_mutex; // Guards all members below.
  std::condition_variable m_state_changed;
  suite::CurrentBuild& m_build;
  std::vector<selection::TraceValidator> m_validators;
  TraceStore m_store;
  TracedHosts m_hosts;
  BatchRunner m_runner;
  ImageCache m_images;
  Schedule m_schedule;
  ResultCollector m_results;
  std::vector<const SlotRequest*> m_active_requests; // Of the first unit of each batch that a worker has.
  std::map<std::size_t, std::vector<IsolatedFailure>> m_isolated_failures; // By module.
  std::set<ClassKey> m_reported_classes;
  std::map<ClassKey, std::size_t> m_unfinished_unit_counts;
  std::size_t m_class_count = 0;
  std::map<std::size_t, std::vector<std::size_t>> m_batch_sizes; // By module, one for each class.
  std::size_t m_busy_thread_count = 0;
  bool m_has_error = false;
};

} // namespace td::recording
