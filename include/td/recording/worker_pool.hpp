#pragma once

#include "td/execution/launcher.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace td::recording {

// Threads that each own a launcher. The runner processes of the launchers and the discovered tests last from
// one recording to the next, if those use the same pool.
class WorkerPool {
public:
  using Work = std::function<void(std::size_t worker, execution::Launcher& launcher)>;

  WorkerPool();
  ~WorkerPool();

  // Calls `work` on each of the first `worker_count` threads, and waits for all calls. Rethrows the first
  // exception.
  void run_on_workers(std::size_t worker_count, const Work& work);

  // Discards the discovered tests of `module`, unless they are those of the discovery trace `trace_id`. An id
  // of 0 matches none.
  void invalidate_discovery(const execution::Module& module, std::int64_t trace_id);
  // Associates the discovered tests of `module` with the discovery trace `trace_id`.
  void set_discovery_id(const execution::Module& module, std::int64_t trace_id);

private:
  void run_thread(std::size_t worker);

  std::shared_ptr<execution::DiscoveryCache> m_discovery_cache;
  std::map<fs::path, std::int64_t> m_discovery_ids; // By test assembly.
  std::mutex m_mutex;
  std::condition_variable m_state_changed;
  std::map<std::size_t, const Work*> m_pending_work; // By worker.
  std::exception_ptr m_error;
  bool m_is_stopping = false;
  std::vector<std::jthread> m_threads;
};

} // namespace td::recording
