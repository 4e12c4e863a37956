#pragma once

#include "schedule.hpp"
#include "td/execution/launcher.hpp"
#include "td/recording/options.hpp"
#include "traced_hosts.hpp"

namespace td::recording {

// One run of a test host.
struct Attempt {
  ModuleResult result;
  TracedHosts::Result traced;
  std::string skip_cause; // The result of find_unrecorded_skip_cause.
  bool is_flaky = false;
};

// Runs batches of units in traced test hosts, within the time limit of a recording. Thread-safe.
class BatchRunner {
public:
  // `options.time_limit` counts from `started`.
  BatchRunner(TracedHosts& hosts, const Options& options, Timestamp started)
      : m_hosts(hosts), m_options(options), m_started(started) {}

  // Returns std::nullopt if there is no time limit.
  std::optional<Seconds> get_remaining_time() const;
  // Runs `batch`, whose units index the `discovered` classes of `tests`. Returns std::nullopt if the time
  // limit expired first.
  std::optional<Attempt> run_units(const execution::Module& tests, const std::vector<TestClass>& discovered,
                                   const std::vector<Unit>& batch, Instrumentation instrumentation,
                                   execution::Launcher& launcher, const SlotRequest& slot = {},
                                   const std::vector<trace_log::PrecompiledImage>& images = {}) const;

private:
  TracedHosts& m_hosts;
  const Options& m_options;
  Timestamp m_started;
};

} // namespace td::recording
