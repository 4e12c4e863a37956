// The part of Recorder that runs one batch, repeats it where necessary, and stores its outcome.

#include "recorder.hpp"
#include "td/analysis/covered_code.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/base/text.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::recording {

namespace {

bool is_failure(TraceOutcome outcome) {
  return outcome == TraceOutcome::failed || outcome == TraceOutcome::crashed;
}

bool is_failure_or_timeout(TraceOutcome outcome) {
  return is_failure(outcome) || outcome == TraceOutcome::hung;
}

// Returns the time that the host of `attempt` spent in the user's code outside any test.
Seconds get_setup_time(const Attempt& attempt) {
  return std::max(attempt.traced.execution_time - sum_durations(attempt.result.tests), Seconds());
}

// Returns a unit that runs the entire class of `unit` in its own host.
Unit isolate_class(const Unit& unit) {
  return {.module = unit.module,
          .class_index = unit.class_index,
          .expected_duration = unit.expected_duration,
          .can_batch = false};
}

} // namespace

std::optional<Attempt> Recorder::run_batch(const std::vector<Unit>& batch, Instrumentation instrumentation,
                                           Isolation isolation, execution::Launcher& launcher) {
  const std::size_t module = batch.front().module;
  SlotRequest slot = m_concurrency.make_request(batch);
  slot.runs_alone = isolation == Isolation::alone;
  std::vector<trace_log::PrecompiledImage> images;
  if (instrumentation == Instrumentation::probes) {
    const std::lock_guard lock(m_mutex);
    images = m_images.find_images(module);
  }
  return m_runner.run_units(m_suite.modules[module].tests, m_classes[module], batch, instrumentation,
                            launcher, slot, images);
}

TraceOutcome Recorder::classify_attempt(const Unit& unit, const Attempt& attempt) {
  return classify_result(get_class(unit), attempt.result,
                         attempt.traced.observation.untraceable_reason.empty(), [&](const TestResult& test) {
                           return attempt.skip_cause.empty() ||
                                  analysis::is_skipped_in_source(m_build.get_output(unit.module),
                                                                 test.class_name, test.method);
                         });
}

TraceOutcome Recorder::get_outcome(const Unit& unit, const Attempt& attempt) {
  const std::lock_guard lock(m_mutex);
  return classify_attempt(unit, attempt);
}

void Recorder::discard_attempt(const Unit& unit, const Attempt& attempt) {
  const std::lock_guard lock(m_mutex);
  m_store.add_discarded_run(unit, attempt.traced.observation);
}

// Probes, concurrent hosts and the wait for an execution slot can cause a failure, so it counts only without
// them. Probes are considered its cause only if it recurs twice with them.
std::optional<Attempt> Recorder::retry_failure(const Unit& unit, const Attempt& first,
                                               execution::Launcher& launcher) {
  constexpr int k_confirmation_count = 2;
  if (m_listener.on_retry) {
    const std::lock_guard lock(m_mutex);
    m_listener.on_retry(get_class_results(first.result, get_class(unit).name));
  }
  std::optional<Attempt> retry = run_batch({unit}, Instrumentation::none, Isolation::alone, launcher);
  if (!retry || get_outcome(unit, *retry) != TraceOutcome::passed) {
    return retry;
  }
  if (first.traced.has_overlapped) {
    discard_attempt(unit, first);
    std::optional<Attempt> probed = run_batch({unit}, Instrumentation::probes, Isolation::alone, launcher);
    if (probed && get_outcome(unit, *probed) == TraceOutcome::passed) {
      discard_attempt(unit, *retry);
      const std::lock_guard lock(m_mutex);
      m_listener.on_note(fmt::format("{} failed while other test hosts were running, and passed alone.",
                                     get_class(unit).name));
      return probed;
    }
  }
  retry->is_flaky = first.traced.observation.has_read_il;
  for (int count = 0; count < k_confirmation_count && !retry->is_flaky; ++count) {
    const std::optional<Attempt> confirmation =
        run_batch({unit}, Instrumentation::probes, Isolation::alone, launcher);
    retry->is_flaky = !confirmation || !is_failure(get_outcome(unit, *confirmation));
  }
  return retry;
}

std::optional<Attempt> Recorder::run_attempts(const std::vector<Unit>& batch, execution::Launcher& launcher) {
  const Unit& unit = batch.front();
  std::optional<Attempt> attempt = run_batch(batch, Instrumentation::probes, Isolation::shared, launcher);
  // Probes are visible in the IL that a test reads.
  if (attempt && (attempt->traced.observation.has_read_il || attempt->traced.has_conflict)) {
    const Attempt first = std::move(*attempt);
    const analysis::Observation& probed = first.traced.observation;
    if (first.traced.has_conflict) {
      discard_attempt(unit, first);
    }
    attempt = run_batch(batch, probed.has_read_il ? Instrumentation::none : Instrumentation::probes,
                        Isolation::alone, launcher);
    const auto has_failed = [&](const Unit& member) {
      return is_failure_or_timeout(get_outcome(member, first));
    };
    if (attempt && probed.has_read_il && std::ranges::none_of(batch, has_failed)) {
      analysis::copy_coverage_markers(probed.dependencies, attempt->traced.observation.dependencies);
    }
  }
  if (!attempt || batch.size() > 1) {
    return attempt;
  }
  const TraceOutcome outcome = get_outcome(unit, *attempt);
  return is_failure(outcome) || (outcome == TraceOutcome::hung && attempt->traced.has_overlapped)
             ? retry_failure(unit, *attempt, launcher)
             : attempt;
}

void Recorder::precompile_packages(std::size_t module, const Attempt& attempt) {
  std::unique_lock lock(m_mutex);
  const ImageCache::Compilation compilation =
      m_images.add_host(module, attempt.traced.loaded_assemblies, m_schedule.count_pending_hosts(module));
  if (!compilation.images.empty()) {
    lock.unlock();
    compile_images(compilation, m_suite.repository.get_root(), m_logger);
    lock.lock();
    m_images.refresh_images();
  }
}

void Recorder::record_batch(const std::vector<Unit>& batch, execution::Launcher& launcher) {
  const std::optional<Attempt> attempt = run_attempts(batch, launcher);
  std::unique_lock lock(m_mutex);
  m_active_requests.erase(std::ranges::find(m_active_requests, &m_concurrency.get_request(batch.front())));
  if (!attempt) {
    return;
  }
  m_schedule.add_startup_time(batch.front().module, get_setup_time(*attempt));
  m_schedule.add_test_time(batch, sum_durations(attempt->result.tests));
  for (const Unit& unit : batch) {
    finish_unit(unit, *attempt, batch.size());
    if (const ClassKey key{unit.module, unit.class_index}; --m_unfinished_unit_counts[key] == 0) {
      m_unfinished_unit_counts.erase(key);
    }
  }
  print_progress();
  lock.unlock();
  // A test run, and a recording with a time limit, only use the existing images.
  if (m_policy.purpose == selection::Purpose::record && !m_options.time_limit) {
    precompile_packages(batch.front().module, *attempt);
  }
}

bool Recorder::has_failed_unchanged(const Unit& unit) {
  const auto has_failed = [](const Trace* trace) {
    return trace->outcome == TraceOutcome::failed || trace->outcome == TraceOutcome::flaky;
  };
  // An order-dependent class leaves no failed trace, and a method that needs its class is not selected alone.
  return !m_policy.run_all_option && unit.method.empty() &&
         std::ranges::any_of(m_validators[unit.module].find_valid_traces(get_class(unit).name, {}),
                             has_failed);
}

void Recorder::store_trace(const Unit& unit, Trace trace, const Attempt& attempt) {
  trace.class_name = get_class(unit).name;
  const std::vector<TestResult> tests = get_class_results(attempt.result, trace.class_name);
  trace.test_count = tests.size();
  trace.duration = sum_durations(tests);
  trace.concurrency = m_concurrency.get_class_concurrency(unit);
  trace.warmup_time = estimate_warmup_time(tests);
  trace.setup_time = get_setup_time(attempt);
  trace.untraceable_reason = trace.outcome == TraceOutcome::skipped && !tests.empty()
                                 ? attempt.skip_cause
                                 : attempt.traced.observation.untraceable_reason;
  m_store.add_run(unit, std::move(trace), attempt.traced.observation);
}

void Recorder::finish_unit(const Unit& unit, const Attempt& attempt, std::size_t batch_size) {
  const std::string& class_name = get_class(unit).name;
  TraceOutcome outcome = classify_attempt(unit, attempt);
  if (outcome == TraceOutcome::passed && (attempt.is_flaky || has_failed_unchanged(unit))) {
    outcome = TraceOutcome::flaky;
    m_listener.on_note(fmt::format(
        "{} is flaky: it both failed and passed under the same conditions, so it always runs.", class_name));
  }
  if (is_failure_or_timeout(outcome) && batch_size > 1) {
    return schedule_units({isolate_class(unit)});
  }

  store_trace(unit, {.outcome = outcome, .batch_size = batch_size}, attempt);
  const bool is_reported = m_reported_classes.contains({unit.module, unit.class_index});
  if (!unit.method.empty() && is_failure_or_timeout(outcome)) {
    // The method may need the rest of its class, which then remains one unit.
    if (m_reported_classes.emplace(unit.module, unit.class_index).second) {
      m_results.remove_class(unit.module, class_name);
      schedule_units({isolate_class(unit)});
    }
  } else if (!unit.method.empty()) {
    if (!is_reported) {
      m_results.add_class(unit.module, class_name, attempt.result);
    }
  } else if (is_failure(outcome) && m_joint_units.at(unit.module).size() > 1) {
    m_isolated_failures[unit.module].push_back({unit, attempt.result});
  } else {
    m_results.add_class(unit.module, class_name, attempt.result);
    m_reported_classes.emplace(unit.module, unit.class_index);
    m_batch_sizes[unit.module].push_back(batch_size);
  }
}

void Recorder::record_together(std::size_t module, const std::vector<IsolatedFailure>& failures,
                               execution::Launcher& launcher) {
  m_logger.print_progress(
      fmt::format("Checking whether {} order-dependent.",
                  format_count(failures.size(), "failed class is", "failed classes are")));
  const std::vector<Unit>& batch = m_joint_units.at(module);
  const std::optional<Attempt> attempt = run_batch(batch, Instrumentation::none, Isolation::alone, launcher);
  const std::lock_guard lock(m_mutex);
  for (const auto& [unit, isolated_result] : failures) {
    const std::string& class_name = get_class(unit).name;
    if (!attempt || is_failure_or_timeout(classify_attempt(unit, *attempt))) {
      m_results.add_class(module, class_name, isolated_result);
      continue;
    }
    store_trace(
        unit,
        {.outcome = classify_attempt(unit, *attempt), .is_order_dependent = true, .batch_size = batch.size()},
        *attempt);
    m_results.add_class(module, class_name, attempt->result);
    m_listener.on_note(
        fmt::format("{} is order-dependent (it fails in isolation); selecting it runs all tests in {}.",
                    class_name, m_suite.modules[module].tests.name));
  }
}

} // namespace td::recording
