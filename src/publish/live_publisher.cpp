#include "live_publisher.hpp"

#include "td/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::publish {

namespace {

template <typename Value>
void wait_interruptibly(const std::future<Value>& future) {
  while (future.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    platform::throw_if_interrupted();
  }
}

} // namespace

LivePublisher::LivePublisher(const AzureBuild& build, const ReportOptions& options, const report::Run& plan,
                             DiagnosticQueue& diagnostics)
    : m_diagnostics(diagnostics), m_build_id(build.id), m_batch_interval(options.retry_policy.batch_interval),
      m_publisher(build, options, plan, diagnostics, m_stop_source.get_token()) {
  for (const report::Module& module : plan.modules) {
    m_publishes_itself.push_back(module.publishes_itself && starts_test_host(module, plan.mode));
  }
  // Joining immediately makes the run's owner wait for this process. If no test host starts, no empty run is
  // created.
  if (std::ranges::any_of(
          plan.modules, [&](const report::Module& module) { return starts_test_host(module, plan.mode); })) {
    post_task([this] { m_publisher.open_run(); });
  }
  m_worker = std::async(std::launch::async, [this] { process_tasks(); });
}

LivePublisher::~LivePublisher() {
  stop_worker();
}

platform::Environment LivePublisher::get_environment() {
  if (std::ranges::count(m_publishes_itself, true) == 0) {
    return {};
  }
  const auto open_task =
      std::make_shared<std::packaged_task<std::optional<int>()>>([this] { return m_publisher.open_run(); });
  std::future<std::optional<int>> run_id_future = open_task->get_future();
  post_task([open_task] { (*open_task)(); });
  wait_interruptibly(run_id_future);
  const std::optional<int> run = run_id_future.get();
  if (!run) {
    return {};
  }
  return {{"TESTINGPLATFORM_AZUREDEVOPS_TESTRUNID", fmt::format("{}:{}", m_build_id, *run)}};
}

void LivePublisher::add_result(std::size_t module_index, const TestResult& test) {
  if (module_index < m_publishes_itself.size() && !m_publishes_itself[module_index]) {
    post_task([this, module_index, copy = test]() mutable {
      m_diagnostics.get_masker().mask_result(copy);
      m_publisher.add_result(module_index, copy);
    });
  }
}

void LivePublisher::begin_rerun(std::size_t module_index) {
  post_task([this, module_index] { m_publisher.begin_rerun(module_index); });
}

void LivePublisher::finish_run(const report::Run& run) {
  post_task([this, &run] { m_publisher.complete_run(run); });
  {
    const std::scoped_lock lock(m_mutex);
    m_is_finishing = true;
  }
  m_changed.notify_one();
  try {
    wait_interruptibly(m_worker);
  } catch (const Interrupted&) {
    stop_worker(); // The worker references `run`, so it must stop first.
    throw;
  }
}

void LivePublisher::post_task(std::function<void()> task) {
  {
    const std::scoped_lock lock(m_mutex);
    m_tasks.push_back(std::move(task));
  }
  m_changed.notify_one();
}

void LivePublisher::process_tasks() {
  const std::stop_token stop_token = m_stop_source.get_token();
  std::chrono::steady_clock::time_point next_batch_time;
  for (bool is_last_batch = false; !is_last_batch && !stop_token.stop_requested();) {
    std::unique_lock lock(m_mutex);
    m_changed.wait_until(lock, stop_token, next_batch_time, [&] { return m_is_finishing; });
    m_changed.wait(lock, stop_token, [&] { return m_is_finishing || !m_tasks.empty(); });
    is_last_batch = m_is_finishing;
    const std::deque<std::function<void()>> tasks = std::exchange(m_tasks, {});
    lock.unlock();
    for (const std::function<void()>& task : tasks) {
      m_diagnostics.try_step("publish to Azure DevOps", task);
    }
    if (m_publisher.flush_batch()) {
      next_batch_time =
          std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(m_batch_interval);
    }
  }
  m_publisher.close_run(!stop_token.stop_requested());
}

void LivePublisher::stop_worker() {
  m_stop_source.request_stop();
  m_worker.wait();
}

} // namespace td::publish
