#include "units.hpp"

#include <algorithm>

namespace td::recording {

namespace {

// The mean duration of a method must be at least this fraction of Options::split_above.
constexpr double k_min_method_ratio = 0.2;

ModuleSelection omit_classes(ModuleSelection selection,
                             const std::function<bool(const ClassSelection&)>& predicate) {
  for (ClassSelection& test_class : selection.classes) {
    if (test_class.action == ClassAction::run && predicate(test_class)) {
      test_class.action = ClassAction::defer;
      selection.action = ModuleAction::run_classes;
    }
  }
  if (selection.is_validated &&
      std::ranges::count(selection.classes, ClassAction::run, &ClassSelection::action) == 0) {
    selection.action = ModuleAction::skip;
  }
  return selection;
}

} // namespace

ModuleSelection omit_linked_classes(ModuleSelection selection) {
  return omit_classes(std::move(selection), &ClassSelection::needs_shared_process);
}

ModuleSelection select_stale_linked_classes(ModuleSelection selection) {
  const bool are_all_running = std::ranges::all_of(selection.classes, [](const ClassSelection& test_class) {
    return !test_class.needs_shared_process || test_class.action == ClassAction::run;
  });
  return omit_classes(std::move(selection), [&](const ClassSelection& test_class) {
    const bool has_valid_trace = test_class.trace != nullptr && test_class.stale_dependencies.empty();
    return !are_all_running || !test_class.needs_shared_process || has_valid_trace;
  });
}

ModuleSelection omit_finished_classes(ModuleSelection selection, const ModuleResult& result) {
  std::set<std::pair<std::string_view, std::string_view>> reported;
  for (const TestResult& test : result.tests) {
    reported.insert({{test.class_name, {}}, {test.class_name, test.method}});
  }
  return omit_classes(std::move(selection), [&](const ClassSelection& selected) {
    const TestClass& test_class = selected.test_class;
    const auto has_result = [&](std::string_view method) {
      return reported.contains({test_class.name, method});
    };
    // The run has failed anyway if a host has.
    return !result.host_failure.empty() || ((test_class.test_count == 0 || has_result({})) &&
                                            std::ranges::all_of(test_class.selected_methods, has_result));
  });
}

std::vector<Unit> make_units(std::size_t module, const ModuleSelection& selection,
                             const std::function<bool(const ClassSelection&)>& should_split) {
  std::vector<Unit> units;
  for (std::size_t index = 0; index < selection.classes.size(); ++index) {
    const ClassSelection& selected = selection.classes[index];
    const TestClass& test_class = selected.test_class;
    if (selected.action != ClassAction::run) {
      continue;
    }
    if (!selected.is_split && !(should_split && should_split(selected))) {
      units.push_back(
          {.module = module, .class_index = index, .expected_duration = selected.recorded_duration});
      continue;
    }
    const Seconds method_duration =
        selected.recorded_duration / static_cast<double>(test_class.methods.size());
    for (const std::string& method :
         test_class.selected_methods.empty() ? test_class.methods : test_class.selected_methods) {
      units.push_back({module, index, method, method_duration, false});
    }
  }
  return units;
}

std::vector<TestResult> get_class_results(const ModuleResult& result, const std::string& class_name) {
  std::vector<TestResult> tests;
  std::ranges::copy_if(result.tests, std::back_inserter(tests),
                       [&](const TestResult& test) { return test.class_name == class_name; });
  return tests;
}

Seconds sum_durations(const std::vector<TestResult>& tests) {
  Seconds duration{};
  for (const TestResult& test : tests) {
    duration += test.duration;
  }
  return duration;
}

Seconds estimate_warmup_time(std::vector<TestResult> tests) {
  std::erase_if(tests, [](const TestResult& test) { return test.outcome == TestOutcome::skipped; });
  if (tests.size() < 2) {
    return {};
  }
  std::iter_swap(tests.begin(), std::ranges::min_element(tests, std::less(), &TestResult::started));
  const auto median = tests.begin() + static_cast<std::ptrdiff_t>(tests.size() / 2);
  std::ranges::nth_element(tests.begin() + 1, median, tests.end(), std::less(), &TestResult::duration);
  return std::max(tests.front().duration - median->duration, Seconds());
}

void subtract_claim_wait(Seconds wait_time, std::vector<TestResult>& tests) {
  // If no test is that long, the wait was in a fixture.
  if (const auto longest = std::ranges::max_element(tests, std::less(), &TestResult::duration);
      longest != tests.end() && longest->duration >= wait_time) {
    longest->duration -= wait_time;
  }
}

TraceOutcome classify_result(const TestClass& test_class, const ModuleResult& result, bool is_traceable,
                             const std::function<bool(const TestResult&)>& is_skip_recorded) {
  const std::vector<TestResult> tests = get_class_results(result, test_class.name);
  if (result.timed_out) {
    return TraceOutcome::hung;
  }
  if (std::ranges::any_of(tests, td::is_failure, &TestResult::outcome)) {
    return TraceOutcome::failed;
  }
  if (!result.host_failure.empty()) {
    return TraceOutcome::crashed;
  }
  if (!is_traceable) {
    return TraceOutcome::untraceable;
  }
  const auto is_unrecorded_skip = [&](const TestResult& test) {
    return test.outcome == TestOutcome::skipped && !is_skip_recorded(test);
  };
  const bool has_missing_results = tests.empty() && test_class.test_count > 0;
  return has_missing_results || std::ranges::any_of(tests, is_unrecorded_skip) ? TraceOutcome::skipped
                                                                               : TraceOutcome::passed;
}

std::string find_unrecorded_skip_cause(const ModuleResult& result, const std::string& unrecorded_input) {
  // A framework skips the dependents of a failed test, and all remaining tests if it stops on a failure.
  return std::ranges::any_of(result.tests, td::is_failure, &TestResult::outcome)
             ? "a test of another class failed in its test host"
             : unrecorded_input;
}

bool is_worth_splitting(const TestClass& test_class, const Trace& trace, Seconds split_above) {
  if (test_class.methods.size() < 2 || trace.outcome != TraceOutcome::passed || trace.batch_size > 1) {
    return false;
  }
  const Seconds method_time =
      (trace.duration - trace.warmup_time) / static_cast<double>(test_class.methods.size());
  // Each method pays again for the fixtures and for the warm-up of a new process.
  return trace.duration > split_above && method_time > split_above * k_min_method_ratio &&
         method_time > trace.setup_time + trace.warmup_time;
}

} // namespace td::recording
