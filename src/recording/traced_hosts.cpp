#include "traced_hosts.hpp"

#include "td/analysis/log_settings.hpp"
#include "td/analysis/startup.hpp"
#include "td/base/error.hpp"
#include "td/trace_log/log_file.hpp"

#include <algorithm>
#include <thread>

namespace td::recording {

namespace {

// The start barrier is a flag in shared memory, which must be polled.
constexpr auto k_barrier_poll_interval = std::chrono::milliseconds(1);
constexpr auto k_timeout_poll_interval = std::chrono::milliseconds(4);

// The registration of one host. The destructor releases its slot and its claims.
class ExecutionSlot {
public:
  ExecutionSlot(ExecutionSlots& slots, const SlotRequest& request, trace_log::ClaimTable& claims)
      : m_slots(slots), m_id(slots.add_host(request)), m_claims(claims.get_host(m_id)) {
    m_claims.awaited_id = 0;
    m_claims.wait_microseconds = 0;
    m_claims.has_conflict = false;
  }
  ExecutionSlot(const ExecutionSlot&) = delete;
  ExecutionSlot& operator=(const ExecutionSlot&) = delete;
  ~ExecutionSlot() {
    m_claims.active_id = 0;
    m_slots.remove_host(m_id);
  }

  ExecutionSlots::Id get_id() const { return m_id; }
  bool is_acquired() const { return m_stopwatch.has_value(); }
  fs::file_time_type get_acquisition_time() const { return m_acquisition_time; }
  bool has_conflict() const { return m_claims.has_conflict; }
  Seconds get_claim_wait() const { return std::chrono::microseconds(m_claims.wait_microseconds); }
  // Returns the time since the acquisition, without the waits for claims.
  Seconds get_elapsed() const {
    return m_stopwatch ? std::max(m_stopwatch->get_elapsed() - get_claim_wait(), Seconds()) : Seconds();
  }

  bool try_acquire() {
    if (m_slots.try_acquire(m_id)) {
      m_claims.active_id = m_id;
      m_acquisition_time = fs::file_time_type::clock::now();
      m_stopwatch.emplace();
    }
    return is_acquired();
  }

private:
  ExecutionSlots& m_slots;
  ExecutionSlots::Id m_id;
  trace_log::ClaimTable::Host& m_claims;
  fs::file_time_type m_acquisition_time = fs::file_time_type::max();
  std::optional<Stopwatch> m_stopwatch;
};

// Returns true if a file that the host only read was modified after `start_time`. Its checksum, which is
// computed after the run, may then not be that of the content that the tests saw.
bool has_modified_input(const analysis::Observation& observation, fs::file_time_type start_time) {
  return std::ranges::any_of(observation.read_paths, [&](const auto& entry) {
    std::error_code ignored;
    const fs::path path = entry.first;
    if (observation.written_paths.contains(entry.first) || !fs::is_regular_file(path, ignored)) {
      return false;
    }
    const fs::file_time_type time = fs::last_write_time(path, ignored);
    return time > start_time && time <= fs::file_time_type::clock::now();
  });
}

// Releases the start barrier of `log` once `slot` is acquired, and stops the host `timeout` after that.
void run_watchdog(const std::stop_token& stop_token, Seconds timeout, trace_log::TraceLog& log,
                  ExecutionSlot& slot, TracedHosts::Result& result) {
  while (!stop_token.stop_requested() && slot.get_elapsed() < timeout) {
    if (!slot.is_acquired() && log.is_host_at_barrier()) {
      execution::Pause& wait = result.slot_wait;
      wait.end = std::chrono::system_clock::now();
      wait.start = wait.start == Timestamp() ? wait.end : wait.start;
      if (slot.try_acquire()) {
        log.release_barrier();
      }
    }
    std::this_thread::sleep_for(slot.is_acquired() ? k_timeout_poll_interval : k_barrier_poll_interval);
  }
  result.has_timed_out = !stop_token.stop_requested();
  if (result.has_timed_out) {
    log.stop_host();
  }
}

} // namespace

TracedHosts::TracedHosts(fingerprint::AssemblyCache& cache, std::mutex& cache_mutex, SlotLimits limits)
    : m_cache(cache), m_cache_mutex(cache_mutex), m_slots(limits), m_claims(m_log_directory.get_path()) {}

TracedHosts::Result TracedHosts::run_host(const Request& request, const Launch& launch) {
  const bool has_probes = request.instrumentation == Instrumentation::probes;
  ExecutionSlot slot(m_slots, request.slot, m_claims.get_table());
  trace_log::LogSettings settings =
      analysis::make_log_settings(m_cache.get_checkout(), request.test_assembly);
  settings.images = request.images;
  settings.host_id = m_slots.get_limits().max_host_count > 1 ? slot.get_id() : 0;
  trace_log::TraceLog log(m_log_directory.get_path() / std::to_string(slot.get_id()), settings,
                          {.use_probes = has_probes, .use_start_barrier = has_probes});
  // The waits for a slot and for claims count towards this timeout, which ends a host that hangs before the
  // barrier.
  const Seconds total_timeout =
      request.timeout * static_cast<double>(m_slots.get_limits().max_host_count + k_max_waiting_host_count);
  Result result;
  if (has_probes) {
    const std::jthread watchdog([&](const std::stop_token& stop_token) {
      run_watchdog(stop_token, request.timeout, log, slot, result);
    });
    launch(log.get_environment(), total_timeout);
  } else {
    while (!slot.try_acquire()) {
      platform::throw_if_interrupted();
      std::this_thread::sleep_for(k_barrier_poll_interval);
    }
    launch(log.get_environment(), request.timeout);
  }
  result.execution_time = slot.get_elapsed();
  result.claim_wait = slot.get_claim_wait();
  result.has_overlapped = m_slots.has_overlapped(slot.get_id());

  // The slot is still acquired, because the next class may write the files that this one read.
  const std::lock_guard lock(m_cache_mutex);
  try {
    const std::string records = log.copy_records();
    fingerprint::BuildOutput output(m_cache, request.test_assembly);
    const std::vector<trace_log::LogEntry> entries = trace_log::read_log_entries(records);
    for (const trace_log::LogEntry& entry : entries) {
      if (entry.event == trace_log::Event::module_loaded && !entry.text.empty()) {
        result.loaded_assemblies.emplace(entry.text);
      }
    }
    result.observation = analysis::analyze_log(output, entries, request.scope);
    if (!request.scope.classes.empty()) {
      analysis::analyze_startup(output, entries, result.observation);
    }
  } catch (const Error& error) {
    result.observation.untraceable_reason = error.what();
  }
  result.has_conflict =
      slot.has_conflict() || has_modified_input(result.observation, slot.get_acquisition_time());
  return result;
}

} // namespace td::recording
