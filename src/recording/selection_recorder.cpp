#include "td/recording/selection_recorder.hpp"

#include "recorder.hpp"
#include "td/execution/runner_outputs.hpp"
#include "td/test_config/configuration.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::recording {

namespace {

ModuleSelection select_all_classes(const std::vector<TestClass>& classes) {
  ModuleSelection selection{.action = ModuleAction::run_classes, .is_validated = true};
  for (const TestClass& test_class : classes) {
    selection.classes.push_back({.test_class = test_class, .action = ClassAction::run});
  }
  return selection;
}

} // namespace

SelectionRecorder::SelectionRecorder(suite::TestSuite& suite, const TestPlan& plan, const Options& options,
                                     suite::CurrentBuild& build, WorkerPool& workers,
                                     const Listener& listener, Logger& logger)
    : m_suite(suite), m_plan(plan), m_listener(listener),
      m_recorder(std::make_unique<Recorder>(suite, m_policy, options, Timestamp(), build, workers, m_listener,
                                            logger)),
      m_linked_classes(plan.size()) {
  for (std::size_t module = 0; module < plan.size(); ++module) {
    confirm_module(module);
    if (const std::string obstacle = plan[module].action == ModuleAction::skip ? "" : find_obstacle(module);
        !obstacle.empty()) {
      m_excluded_modules.insert(module);
      listener.on_note(
          fmt::format("{} runs without recording, since {}.", suite.modules[module].tests.name, obstacle));
    }
  }
}

SelectionRecorder::~SelectionRecorder() = default;

void SelectionRecorder::confirm_module(std::size_t module) {
  const ModuleSelection& selection = m_plan[module];
  if (std::holds_alternative<reason::NoChangedFile>(selection.reason)) {
    return; // It was pruned, and so not built.
  }
  const suite::TestModule& test_module = m_suite.modules[module];
  if (m_recorder->reuse_discovery(module)) {
    m_discovered_modules.insert(module);
  } else if (const Trace* discovery =
                 selection::find_latest_recording(test_module.traces, test_module.configuration).discovery;
             discovery != nullptr && !m_suite.is_evaluation_restored) {
    // Pruning compares the build settings with the stored evaluation, which is no longer that of this trace.
    m_recorder->get_store().clear_manifest(*discovery);
  }
  Traces traces;
  for (const ClassSelection& test_class : selection.classes) {
    // A rule in td.json says that a trace is not sufficient, and one that a canary confirmed has stale
    // dependencies.
    if (std::holds_alternative<reason::NoDependencyChanged>(test_class.reason) ||
        std::holds_alternative<reason::StaleDependency>(test_class.reason) ||
        std::holds_alternative<reason::SharedState>(test_class.reason)) {
      std::ranges::copy(test_class.valid_traces, std::back_inserter(traces));
    }
  }
  m_recorder->get_store().confirm_traces(traces);
}

std::string SelectionRecorder::find_obstacle(std::size_t module) const {
  const ModuleSelection& selection = m_plan[module];
  const execution::Module& tests = m_suite.modules[module].tests;
  if (m_suite.modules[module].get_fallback_reason() ||
      std::holds_alternative<reason::Unsupported>(selection.reason) ||
      std::holds_alternative<reason::DiscoveryFailed>(selection.reason) ||
      std::holds_alternative<reason::NoTestsDiscovered>(selection.reason)) {
    return "td cannot run its classes individually";
  }
  if (std::holds_alternative<reason::OrderDependent>(selection.reason)) {
    return "it has an order-dependent class";
  }
  if (!tests.configuration->hooks.empty()) {
    return "your MSBuild targets hook its test run";
  }
  const std::vector<execution::RunnerOutput> outputs =
      execution::find_runner_outputs(tests, m_suite.arguments);
  return outputs.empty() ? ""
                         : outputs.front().description + " needs dotnet test; td's own report options do not";
}

void SelectionRecorder::discover_modules(TestPlan& traced) {
  std::vector<std::size_t> modules;
  for (std::size_t module = 0; module < traced.size(); ++module) {
    if (traced[module].action != ModuleAction::skip && m_discovered_modules.insert(module).second) {
      modules.push_back(module);
    }
  }
  for (const auto& [module, cause] : m_recorder->discover_classes(modules)) {
    m_excluded_modules.insert(module);
    traced[module] = {};
  }
  for (std::size_t module = 0; module < traced.size(); ++module) {
    if (traced[module].action != ModuleAction::skip && !traced[module].is_validated) {
      const std::vector<TestClass>& classes = m_recorder->get_classes(module);
      traced[module] = classes.empty() ? ModuleSelection() : select_all_classes(classes);
    }
  }
}

SelectionRecorder::BatchResult SelectionRecorder::record_batch(const TestPlan& batch) {
  TestPlan traced(batch.size());
  for (std::size_t module = 0; module < batch.size(); ++module) {
    if (batch[module].action != ModuleAction::skip && !m_excluded_modules.contains(module)) {
      traced[module] = omit_linked_classes(batch[module]);
      if (ModuleSelection linked = select_stale_linked_classes(batch[module]);
          linked.is_validated && linked.action != ModuleAction::skip) {
        m_linked_classes[module] = std::move(linked);
      }
    }
  }
  discover_modules(traced);
  BatchResult result{m_recorder->record_classes(traced), batch};
  for (std::size_t module = 0; module < batch.size(); ++module) {
    if (const std::optional<ModuleResult>& module_result = result.results[module]) {
      result.remaining[module] =
          omit_finished_classes(batch[module].is_validated ? batch[module] : traced[module], *module_result);
    }
  }
  return result;
}

void SelectionRecorder::finish_recording(bool has_passed) {
  if (has_passed) {
    m_listener = {.on_result = [](std::size_t, const TestResult&) {},
                  .on_rerun = [](std::size_t) {},
                  .on_note = m_listener.on_note};
    for (const std::size_t module : m_excluded_modules) {
      m_linked_classes[module] = {};
    }
    discover_modules(m_linked_classes);
    m_recorder->record_classes(m_linked_classes);
  }
  m_recorder->finish_recording();
}

} // namespace td::recording
