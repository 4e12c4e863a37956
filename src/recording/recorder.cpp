#include "recorder.hpp"

#include "td/analysis/test_classes.hpp"
#include "td/base/text.hpp"
#include "td/platform/capacity.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace td::recording {

namespace {

// One more host than may run tests starts up in the meantime. With spare processors, a few more do.
std::size_t count_threads(std::size_t slot_count) {
  return std::clamp(platform::get_processor_count(), slot_count + 1, slot_count + k_max_waiting_host_count);
}

} // namespace

Recorder::Recorder(suite::TestSuite& suite, const selection::Policy& policy, const Options& options,
                   Timestamp started, suite::CurrentBuild& build, WorkerPool& workers,
                   const Listener& listener, Logger& logger)
    : m_suite(suite), m_policy(policy), m_options(options), m_workers(workers), m_listener(listener),
      m_logger(logger), m_concurrency(suite, options.parallelism), m_classes(suite.modules.size()),
      m_build(build), m_store(suite, build, m_validators, options.is_budgeted),
      m_hosts(build.get_cache(), m_mutex, m_concurrency.get_limits()), m_runner(m_hosts, options, started),
      m_images(suite, build.get_cache()), m_schedule(options.startup_budget),
      m_results(suite.modules.size(), listener) {
  for (std::size_t module = 0; module < suite.modules.size(); ++module) {
    m_validators.push_back(build.make_validator(module));
  }
}

bool Recorder::reuse_discovery(std::size_t module) {
  const Trace* discovery = m_validators[module].find_valid_discovery();
  if (discovery == nullptr) {
    return false;
  }
  m_classes[module] = discovery->discovered_classes;
  m_store.confirm_traces({discovery});
  m_workers.invalidate_discovery(m_suite.modules[module].tests, discovery->id);
  return true;
}

Recorder::Fallbacks Recorder::discover_classes(const std::vector<std::size_t>& modules) {
  for (const std::size_t module : modules) {
    m_workers.invalidate_discovery(m_suite.modules[module].tests, 0);
  }
  Fallbacks fallbacks;
  std::atomic<std::size_t> next_index = 0;
  const SlotLimits& limits = m_concurrency.get_limits();
  const std::size_t thread_count = count_threads(std::min(limits.max_host_count, limits.max_module_count));
  m_workers.run_on_workers(
      std::min(modules.size(), thread_count), [&](std::size_t worker, execution::Launcher& launcher) {
        for (std::size_t index = next_index++; index < modules.size(); index = next_index++) {
          const std::optional<SelectionReason> fallback_reason = discover_module(modules[index], launcher);
          const std::lock_guard lock(m_mutex);
          m_schedule.set_worker_module(worker, modules[index]);
          if (fallback_reason) {
            fallbacks.emplace(modules[index], *fallback_reason);
          }
        }
      });
  return fallbacks;
}

std::optional<SelectionReason> Recorder::discover_module(std::size_t module, execution::Launcher& launcher) {
  const execution::Module& tests = m_suite.modules[module].tests;
  std::vector<TestClass> classes;
  std::optional<SelectionReason> fallback_reason;
  const auto launch = [&](const platform::Environment& environment, Seconds /*timeout*/) {
    try {
      classes = launcher.discover_tests(tests, environment);
    } catch (const frameworks::UnfilteredRunRequired& error) {
      fallback_reason = reason::Unsupported{error.what()};
    } catch (const Error& error) {
      fallback_reason = reason::DiscoveryFailed{error.what()};
    }
  };
  const TracedHosts::Result traced = m_hosts.run_host({tests.target.assembly,
                                                       {},
                                                       Instrumentation::none,
                                                       m_options.class_timeout,
                                                       m_concurrency.make_request(module)},
                                                      launch);
  const std::lock_guard lock(m_mutex);
  if (!fallback_reason) {
    m_workers.set_discovery_id(tests, m_store.add_discovery(module, classes, traced.observation));
    m_classes[module] = std::move(classes);
  }
  return fallback_reason;
}

// Splitting makes a run slower, so only a recording starts it.
bool Recorder::should_split(std::size_t module, const ClassSelection& selection) {
  return m_policy.purpose == selection::Purpose::record && selection.trace != nullptr &&
         is_worth_splitting(selection.test_class, *selection.trace, m_options.split_above) &&
         !m_validators[module].has_failed_method(selection.test_class) &&
         analysis::are_methods_isolated(m_build.get_output(module), selection.test_class.name);
}

void Recorder::schedule_units(std::vector<Unit> units) {
  for (const Unit& unit : units) {
    ++m_unfinished_unit_counts[{unit.module, unit.class_index}];
  }
  m_schedule.add_units(std::move(units));
}

Results Recorder::record_classes(const TestPlan& plan) {
  for (std::size_t module = 0; module < plan.size(); ++module) {
    if (plan[module].action == ModuleAction::skip) {
      continue;
    }
    m_classes[module] = plan[module].get_discovered_classes();
    m_concurrency.set_classes(module, m_classes[module]);
    schedule_units(make_units(module, plan[module], [&](const ClassSelection& selection) {
      return should_split(module, selection);
    }));
    m_joint_units[module].clear();
    for (std::size_t index = 0; index < m_classes[module].size(); ++index) {
      if (m_policy.purpose == selection::Purpose::record ||
          plan[module].classes[index].action == ClassAction::run) {
        m_joint_units[module].push_back({module, index});
      }
    }
  }
  m_class_count = m_unfinished_unit_counts.size();
  m_workers.run_on_workers(
      std::min(m_schedule.count_pending_units(), count_threads(m_concurrency.count_usable_slots())),
      [&](std::size_t worker, execution::Launcher& launcher) { run_worker(worker, launcher); });
  return m_results.take_results();
}

void Recorder::run_worker(std::size_t worker, execution::Launcher& launcher) {
  try {
    while (const Task task = wait_for_task(worker)) {
      task(launcher);
      const std::lock_guard lock(m_mutex);
      --m_busy_thread_count;
      m_state_changed.notify_all();
    }
  } catch (...) {
    const std::lock_guard lock(m_mutex);
    m_has_error = true;
    m_state_changed.notify_all();
    throw;
  }
}

// The classes that failed in isolation come last.
Recorder::Task Recorder::wait_for_task(std::size_t worker) {
  const auto can_start = [&](const Unit& unit) {
    return is_compatible(m_concurrency.get_request(unit), m_active_requests, m_concurrency.get_limits());
  };
  std::unique_lock lock(m_mutex);
  for (Task task; !m_has_error; m_state_changed.wait(lock)) {
    if (std::vector<Unit> batch = m_schedule.take_batch(worker, m_runner.get_remaining_time(), can_start);
        !batch.empty()) {
      m_active_requests.push_back(&m_concurrency.get_request(batch.front()));
      task = [this, batch](execution::Launcher& launcher) { record_batch(batch, launcher); };
    } else if (m_busy_thread_count == 0 && !m_isolated_failures.empty()) {
      task = [this, entry = *m_isolated_failures.begin()](execution::Launcher& launcher) {
        record_together(entry.first, entry.second, launcher);
      };
      m_isolated_failures.erase(m_isolated_failures.begin());
    }
    if (task || m_busy_thread_count == 0) {
      m_busy_thread_count += task ? 1 : 0;
      m_state_changed.notify_all();
      return task;
    }
  }
  return {};
}

void Recorder::finish_recording() {
  m_workers.run_on_workers(1, [&](std::size_t /*worker*/, execution::Launcher& launcher) {
    for (const auto& [id, unit] : m_store.find_setup_candidates()) {
      m_logger.print_progress(fmt::format("Repeating {} to find its one-time setup.", get_class(unit).name));
      const std::optional<Attempt> repetition =
          run_batch({unit}, Instrumentation::probes, Isolation::alone, launcher);
      const bool has_passed = repetition && get_outcome(unit, *repetition) == TraceOutcome::passed;
      m_store.add_repetition(id, has_passed ? &repetition->traced.observation : nullptr);
    }
  });
  m_store.store_inherited_dependencies();
  std::set<std::size_t> built_modules;
  for (std::size_t module = 0; module < m_classes.size(); ++module) {
    if (!m_classes[module].empty()) {
      built_modules.insert(module);
    }
  }
  m_store.finish_recording(built_modules);
  add_final_notes();
}

void Recorder::print_progress() {
  const Seconds remaining =
      m_schedule.estimate_remaining_time() / static_cast<double>(m_concurrency.count_usable_slots());
  m_logger.print_progress(
      fmt::format("Recorded {} of {}; about {} left.", m_class_count - m_unfinished_unit_counts.size(),
                  format_count(m_class_count, "class", "classes"), format_duration(remaining)));
}

void Recorder::add_final_notes() {
  for (const auto& [module, sizes] : m_batch_sizes) {
    if (const std::size_t total = std::reduce(sizes.begin(), sizes.end()); total > sizes.size()) {
      m_listener.on_note(
          fmt::format("{}: to stay within the startup budget, classes share test hosts, so a change "
                      "that affects one class runs {:.1f} on average. "
                      "A larger --start-up-budget gives more precise traces.",
                      m_suite.modules[module].tests.name,
                      static_cast<double>(total) / static_cast<double>(sizes.size())));
    }
  }
  if (const std::size_t count = m_unfinished_unit_counts.size(); count > 0) {
    m_listener.on_note(fmt::format(
        "The time limit left {} unrecorded. They run in `td test`, and the next recording continues "
        "with them.",
        format_count(count, "class", "classes")));
  }
}

} // namespace td::recording
