#include "td/recording/canary.hpp"

#include "batch_runner.hpp"
#include "units.hpp"

#include <algorithm>

namespace td::recording {

CanaryRun run_canary(const execution::Module& tests, const std::vector<TestClass>& discovered,
                     const Trace& trace, fingerprint::AssemblyCache& cache) {
  // A canary that hangs delays the run that reports the hang.
  constexpr Seconds k_min_timeout = std::chrono::minutes(2);
  constexpr double k_timeout_factor = 5;
  const Options options{.class_timeout = k_min_timeout + trace.duration * k_timeout_factor};
  const auto test_class = std::ranges::find(discovered, trace.class_name, &TestClass::name);
  const Unit unit{.class_index = static_cast<std::size_t>(test_class - discovered.begin()),
                  .method = trace.method};
  std::mutex cache_mutex;
  TracedHosts hosts(cache, cache_mutex, {});
  execution::Launcher launcher;
  Attempt attempt = BatchRunner(hosts, options, {})
                        .run_units(tests, discovered, {unit}, Instrumentation::none, launcher)
                        .value();

  analysis::Observation& observation = attempt.traced.observation;
  const TraceOutcome outcome =
      classify_result(*test_class, attempt.result, observation.untraceable_reason.empty(),
                      [](const TestResult&) { return true; });
  CanaryRun run{.has_passed = outcome == TraceOutcome::passed, .result = std::move(observation.startup)};
  for (const Dependency& dependency : observation.dependencies) {
    if (is_code_kind(dependency.kind) && !observation.registration_methods.contains(dependency.key)) {
      run.executed_methods.emplace(dependency.key, dependency.name);
    }
  }
  return run;
}

} // namespace td::recording
