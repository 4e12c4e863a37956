#include "td/recording/recording.hpp"

#include "recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::recording {

namespace {

// Selects the classes of `module` to record, and confirms the traces of the others.
ModuleSelection plan_module(const suite::TestSuite& suite, const selection::Policy& policy,
                            std::size_t module, std::optional<SelectionReason> fallback_reason,
                            Recorder& recorder) {
  const execution::Module& tests = suite.modules[module].tests;
  const selection::ModuleInput input{.project = tests.name,
                                     .framework = tests.target.framework,
                                     .fallback_reason = std::move(fallback_reason),
                                     .classes = recorder.get_classes(module)};
  ModuleSelection selection = selection::select_tests(policy, input, recorder.get_validator(module), {});
  Traces valid_traces;
  for (const ClassSelection& test_class : selection.classes) {
    std::ranges::copy(test_class.valid_traces, std::back_inserter(valid_traces));
  }
  recorder.get_store().confirm_traces(valid_traces);
  return selection;
}

// Returns the selection of `module`, or std::nullopt if that needs test discovery. It runs on the main
// thread, which outlives the processes that the user's targets start.
std::optional<ModuleSelection> prepare_module(suite::TestSuite& suite, const selection::Policy& policy,
                                              std::size_t module, Recorder& recorder) {
  suite::TestModule& test_module = suite.modules[module];
  std::optional<ModuleSelection> selection;
  if (test_module.get_fallback_reason() || (!policy.run_all_option && recorder.reuse_discovery(module))) {
    selection = plan_module(suite, policy, module, test_module.get_fallback_reason(), recorder);
    if (selection->action == ModuleAction::skip) {
      return selection;
    }
  }
  execution::prepare_recording(test_module.tests, suite.arguments);
  if (test_module.get_fallback_reason()) {
    selection = plan_module(suite, policy, module, test_module.get_fallback_reason(), recorder);
  }
  return selection;
}

TestPlan plan_recording(suite::TestSuite& suite, const selection::Policy& policy, Recorder& recorder) {
  TestPlan plan(suite.modules.size());
  std::vector<std::size_t> undiscovered_modules;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    if (std::optional<ModuleSelection> selection = prepare_module(suite, policy, module, recorder)) {
      plan[module] = std::move(*selection);
    } else {
      undiscovered_modules.push_back(module);
    }
  }
  const Recorder::Fallbacks fallbacks = recorder.discover_classes(undiscovered_modules);
  for (const std::size_t module : undiscovered_modules) {
    plan[module] = plan_module(
        suite, policy, module,
        fallbacks.contains(module) ? std::optional(fallbacks.at(module)) : std::nullopt, recorder);
  }
  return plan;
}

} // namespace

Results record_tests(suite::TestSuite& suite, const selection::Policy& policy, const Options& options,
                     Timestamp started, suite::CurrentBuild& build, const Listener& listener,
                     Logger& logger) {
  WorkerPool workers;
  Recorder recorder(suite, policy, options, started, build, workers, listener, logger);
  if (const std::optional<std::string>& error = recorder.get_store().get_git_error()) {
    listener.on_note(fmt::format("With this map every project will be built and checked, since {}.", *error));
  }
  const TestPlan plan = plan_recording(suite, policy, recorder);
  listener.on_plan(plan);
  Results results = recorder.record_classes(plan);
  recorder.get_store().store_method_index(logger);
  recorder.finish_recording();
  for (std::size_t module = 0; module < plan.size(); ++module) {
    if (const auto* failure = std::get_if<reason::DiscoveryFailed>(&plan[module].reason)) {
      results[module] = {.host_failure = failure->error, .started = started};
    }
  }
  return results;
}

} // namespace td::recording
