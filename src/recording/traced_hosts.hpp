#pragma once

#include "execution_slots.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/execution/module.hpp"
#include "td/execution/pause.hpp"
#include "td/trace_log/claims_file.hpp"
#include "td/trace_log/log_reader.hpp"
#include "td/trace_log/log_settings.hpp"

#include <mutex>

namespace td::recording {

enum class Instrumentation : std::uint8_t {
  probes,
  // No probes and no start barrier: as close to the user's own run as tracing gets.
  none,
};

// The number of hosts that may start up while all execution slots are in use.
constexpr std::size_t k_max_waiting_host_count = 3;

// Runs test hosts under the tracer, from several threads. A host needs an execution slot to run the user's
// code. The other hosts start up in the meantime, and wait at the tracer's start barrier.
class TracedHosts {
public:
  struct Request {
    fs::path test_assembly;
    analysis::TraceScope scope;
    Instrumentation instrumentation{};
    Seconds timeout; // Counts from the acquisition of a slot.
    SlotRequest slot;
    std::vector<trace_log::PrecompiledImage> images;
  };

  struct Result {
    analysis::Observation observation;
    Seconds execution_time{}; // The time for which the host had its slot.
    execution::Pause slot_wait;
    Seconds claim_wait{}; // The time for which it waited for the files and ports of other hosts.
    std::set<fs::path> loaded_assemblies;
    bool has_timed_out = false;
    bool has_overlapped = false; // Another host ran the user's code at the same time.
    // Another process modified one of its inputs meanwhile, so the observation may be wrong.
    bool has_conflict = false;
  };

  // Starts a host with the given variables, and waits for it for at most the given time.
  using Launch = std::function<void(const platform::Environment&, Seconds)>;

  // `cache_mutex` guards `cache`, with which each trace log is analyzed.
  TracedHosts(fingerprint::AssemblyCache& cache, std::mutex& cache_mutex, SlotLimits limits);

  // `request.scope` is read after `launch` has returned.
  Result run_host(const Request& request, const Launch& launch);

private:
  fingerprint::AssemblyCache& m_cache;
  std::mutex& m_cache_mutex;
  ExecutionSlots m_slots;
  TemporaryDirectory m_log_directory;
  trace_log::ClaimsFile m_claims;
};

} // namespace td::recording
