#include "td/recording/worker_pool.hpp"

#include "td/execution/discovery_cache.hpp"

#include <utility>

namespace td::recording {

WorkerPool::WorkerPool() : m_discovery_cache(std::make_shared<execution::DiscoveryCache>()) {}

WorkerPool::~WorkerPool() {
  const std::lock_guard lock(m_mutex);
  m_is_stopping = true;
  m_state_changed.notify_all();
}

void WorkerPool::run_on_workers(std::size_t worker_count, const Work& work) {
  std::unique_lock lock(m_mutex);
  while (m_threads.size() < worker_count) {
    m_threads.emplace_back([this, worker = m_threads.size()] { run_thread(worker); });
  }
  for (std::size_t worker = 0; worker < worker_count; ++worker) {
    m_pending_work[worker] = &work;
  }
  m_state_changed.notify_all();
  m_state_changed.wait(lock, [&] { return m_pending_work.empty(); });
  if (m_error) {
    std::rethrow_exception(std::exchange(m_error, nullptr));
  }
}

void WorkerPool::run_thread(std::size_t worker) {
  execution::Launcher launcher(m_discovery_cache);
  std::unique_lock lock(m_mutex);
  while (true) {
    m_state_changed.wait(lock, [&] { return m_is_stopping || m_pending_work.contains(worker); });
    if (m_is_stopping) {
      return;
    }
    const Work& work = *m_pending_work.at(worker);
    lock.unlock();
    try {
      work(worker, launcher);
      lock.lock();
    } catch (...) {
      lock.lock();
      m_error = m_error ? m_error : std::current_exception();
    }
    m_pending_work.erase(worker);
    m_state_changed.notify_all();
  }
}

void WorkerPool::invalidate_discovery(const execution::Module& module, std::int64_t trace_id) {
  if (std::exchange(m_discovery_ids[module.target.assembly], trace_id) != trace_id || trace_id == 0) {
    m_discovery_cache->remove_tests(module);
  }
}

void WorkerPool::set_discovery_id(const execution::Module& module, std::int64_t trace_id) {
  m_discovery_ids[module.target.assembly] = trace_id;
}

} // namespace td::recording
