#include "batch_runner.hpp"

#include "units.hpp"

#include <fmt/core.h>

namespace td::recording {

std::optional<Seconds> BatchRunner::get_remaining_time() const {
  const std::optional<Seconds> limit = m_options.time_limit;
  return limit ? std::optional(*limit - Seconds(std::chrono::system_clock::now() - m_started)) : std::nullopt;
}

std::optional<Attempt> BatchRunner::run_units(const execution::Module& tests,
                                              const std::vector<TestClass>& discovered,
                                              const std::vector<Unit>& batch, Instrumentation instrumentation,
                                              execution::Launcher& launcher, const SlotRequest& slot,
                                              const std::vector<trace_log::PrecompiledImage>& images) const {
  TracedHosts::Request request{tests.target.assembly,
                               {},
                               instrumentation,
                               m_options.class_timeout * static_cast<double>(batch.size()),
                               slot,
                               images};
  std::vector<TestClass> classes;
  for (const Unit& unit : batch) {
    classes.push_back(discovered[unit.class_index]);
    if (!unit.method.empty()) {
      classes.back().selected_methods = {unit.method};
    }
    request.scope.classes.insert(classes.back().name);
  }
  for (const TestClass& test_class : discovered) {
    request.scope.discovered.insert(test_class.name);
  }
  const auto is_out_of_time = [&] { return get_remaining_time().value_or(Seconds::max()) <= Seconds(); };
  Attempt attempt;
  attempt.traced = m_hosts.run_host(request, [&](const platform::Environment& environment, Seconds timeout) {
    if (!is_out_of_time()) {
      attempt.result = launcher.run_classes(tests, discovered, classes, environment,
                                            std::min(timeout, get_remaining_time().value_or(timeout)));
    }
    // TUnit also runs the tests that the selected ones depend on.
    for (const TestResult& test : attempt.result.tests) {
      request.scope.classes.insert(test.class_name);
      request.scope.has_skipped_test |= test.outcome == TestOutcome::skipped;
    }
  });
  if (is_out_of_time() && (attempt.result.timed_out || attempt.result.tests.empty())) {
    return std::nullopt;
  }
  attempt.skip_cause =
      find_unrecorded_skip_cause(attempt.result, attempt.traced.observation.unrecorded_input);
  execution::subtract_pause(attempt.traced.slot_wait, attempt.result.tests);
  subtract_claim_wait(attempt.traced.claim_wait, attempt.result.tests);
  if (attempt.traced.has_timed_out) {
    attempt.result.timed_out = true;
    attempt.result.host_failure = fmt::format("it was stopped after {}", format_duration(request.timeout));
  }
  return attempt;
}

} // namespace td::recording
