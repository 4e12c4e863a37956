#include "mutant_tester.hpp"

#include "td/base/error.hpp"

#include <algorithm>

namespace td::audit {

namespace {

// A mutant can cause an infinite loop. The timeout of a test host is its baseline duration without the
// omitted classes, times the factor, plus the margin.
constexpr double k_timeout_factor = 3;
constexpr Seconds k_timeout_margin{5};

std::set<std::string> get_failed_classes(const ModuleResult& result) {
  std::set<std::string> class_names;
  for (const TestResult& test : result.tests) {
    if (is_failure(test.outcome)) {
      class_names.insert(test.class_name);
    }
  }
  return class_names;
}

} // namespace

MutantTester::MutantTester(const commands::Options& options, const fs::path& aged_map)
    : m_driver(options), m_baseline_plan(m_driver.plan_all_projects()) {
  for (std::size_t module_index = 0; module_index < m_baseline_plan.modules.size(); ++module_index) {
    m_driver.prepare_test_host(module_index);
    ModuleBaseline& baseline = m_baselines.emplace_back(ModuleBaseline{
        m_driver.get_discovered_classes(module_index), options.recording.class_timeout / k_timeout_factor});
    const Stopwatch stopwatch;
    const ModuleResult result = run_classes(module_index, baseline.passing_classes);
    const ClassNames failing_classes = result.host_failure.empty()
                                           ? get_failed_classes(result)
                                           : find_failing_classes(module_index, baseline.passing_classes);
    baseline.duration = stopwatch.get_elapsed();
    for (const TestResult& test : result.tests) {
      baseline.class_durations[test.class_name] += test.duration;
    }
    std::erase_if(baseline.passing_classes,
                  [&](const TestClass& test_class) { return failing_classes.contains(test_class.name); });
    for (const std::string& class_name : failing_classes) {
      m_baseline_failures.emplace(module_index, class_name);
    }
  }
  if (!aged_map.empty()) {
    commands::Options aged_options = options;
    aged_options.map = aged_map;
    m_aged_driver.emplace(std::move(aged_options));
  }
}

MutantResult MutantTester::test_mutant(const Mutant& mutant, Seconds time_limit) {
  m_mutant_stopwatch = {};
  m_time_limit = time_limit;
  MutantResult result{.kind = mutant.kind,
                      .location = mutant.target->name + ", " + mutant.mutation.location,
                      .is_covered = mutant.is_covered};
  if (!mutant.needs_build()) {
    restore_build();
  }
  Failures failures;
  try {
    const InjectedMutant injected_mutant(mutant);
    m_is_build_mutated = mutant.needs_build();
    result.selected =
        compute_selection_ratios(m_driver.plan_mutant(mutant.get_changed_path()), m_baseline_plan);
    failures = find_failures(mutant);
    // Failures that are neither selected nor reproducible in isolation may be due to a flaky test.
    if (failures.is_killed && failures.candidates.empty() &&
        !find_detection(failures.sample.ranking, failures.sample.failed_classes)) {
      failures = find_failures(mutant);
    }
    if (failures.is_killed && m_aged_driver) {
      failures.sample.aged_ranking = m_aged_driver->rank_built_mutant(
          mutant.needs_build() ? mutant.target->name : mutant.get_changed_path());
    }
  } catch (const Error& error) {
    result.outcome = MutantOutcome::inconclusive;
    result.inconclusive_reason = summarize_error(error.what());
    return result;
  }
  m_time_limit = Seconds::max(); // A possible miss is always examined.
  if (failures.is_killed) {
    result.outcome = MutantOutcome::killed;
    result.sample = std::move(failures.sample);
  }
  for (const MissCandidate& candidate : failures.candidates) {
    restore_build();
    if (passes_in_isolation(candidate)) {
      result.missed_classes.push_back(candidate.test_class.name);
    } else {
      result.outcome = MutantOutcome::inconclusive;
      result.inconclusive_reason = candidate.test_class.name + " also fails without the mutant";
    }
  }
  if (!result.missed_classes.empty()) {
    result.outcome = MutantOutcome::missed;
  }
  return result;
}

MutantTester::Failures MutantTester::find_failures(const Mutant& mutant) {
  Failures failures{.sample = {.ranking = m_driver.get_budget_ranking()}};
  for (std::size_t module_index = 0; module_index < m_baselines.size(); ++module_index) {
    const fs::path output_directory = m_baseline_plan.modules[module_index].assembly.parent_path();
    if (!mutant.target->is_assembly ||
        std::ranges::count(mutant.target->paths, output_directory / mutant.target->name) > 0) {
      test_module(module_index, failures);
    }
  }
  // td's guarantee applies to a class that fails in isolation.
  std::erase_if(failures.candidates,
                [&](const MissCandidate& candidate) { return passes_in_isolation(candidate); });
  return failures;
}

void MutantTester::test_module(std::size_t module_index, Failures& failures) {
  const TestClasses& classes = m_baselines[module_index].passing_classes;
  const ModuleResult result = run_classes(module_index, classes);
  ClassNames failing_classes = get_failed_classes(result);
  if (!result.host_failure.empty()) {
    TestClasses unselected_classes = classes;
    std::erase_if(unselected_classes, [&](const TestClass& test_class) {
      return m_driver.is_class_selected(module_index, test_class.name);
    });
    failing_classes.merge(find_failing_classes(module_index, unselected_classes));
    failing_classes.merge(
        find_first_failing_class(module_index, order_selected_classes(module_index, classes)));
    failures.sample.has_all_failures = false;
  }
  // An overloaded machine can also cause a timeout, so a class must reproduce it.
  failures.is_killed =
      failures.is_killed || !failing_classes.empty() || (!result.host_failure.empty() && !result.timed_out);
  for (const std::string& class_name : failing_classes) {
    failures.sample.failed_classes.emplace(module_index, class_name);
  }
  for (const TestClass& test_class : classes) {
    const bool is_selected = m_driver.is_class_selected(module_index, test_class.name);
    TestClass candidate = test_class;
    // If only some methods of a class are selected, a failure of another method is a candidate.
    for (const TestResult& test : result.tests) {
      if (is_selected && test.class_name == test_class.name && is_failure(test.outcome) &&
          !m_driver.is_test_selected(module_index, test)) {
        candidate.selected_methods.push_back(test.method);
      }
    }
    if (!candidate.selected_methods.empty() || (!is_selected && failing_classes.contains(test_class.name))) {
      failures.candidates.push_back({module_index, std::move(candidate)});
    }
  }
}

MutantTester::TestClasses MutantTester::order_selected_classes(std::size_t module_index,
                                                               const TestClasses& classes) const {
  // A class that the ranking lacks has the rank 0.
  std::map<std::string_view, std::size_t> ranks;
  for (const selection::WorkItem& item : m_driver.get_budget_ranking().items) {
    for (std::size_t index = 0; item.module == module_index && index < item.class_names.size(); ++index) {
      ranks.emplace(item.class_names[index], ranks.size() + 1);
    }
  }
  TestClasses selected_classes = classes;
  std::erase_if(selected_classes, [&](const TestClass& test_class) {
    return !m_driver.is_class_selected(module_index, test_class.name);
  });
  std::ranges::stable_sort(selected_classes, std::less(), [&](const TestClass& test_class) {
    const auto rank = ranks.find(test_class.name);
    return rank == ranks.end() ? 0 : rank->second;
  });
  return selected_classes;
}

ModuleResult MutantTester::run_classes(std::size_t module_index, const TestClasses& classes) {
  const ModuleBaseline& baseline = m_baselines[module_index];
  // The first class of the baseline paid for the warm-up, which any other one now may.
  Seconds expected_duration = baseline.duration;
  Seconds longest_omitted{};
  for (const auto& [class_name, duration] : baseline.class_durations) {
    if (std::ranges::count(classes, class_name, &TestClass::name) == 0) {
      expected_duration -= duration;
      longest_omitted = std::max(longest_omitted, duration);
    }
  }
  const Seconds timeout =
      (std::max(expected_duration, Seconds()) + longest_omitted) * k_timeout_factor + k_timeout_margin;
  const Seconds remaining_time = m_time_limit - m_mutant_stopwatch.get_elapsed();
  ModuleResult result = m_driver.run_classes(module_index, classes, std::min(timeout, remaining_time));
  if (result.timed_out && remaining_time < timeout) {
    throw Error("the time limit expired");
  }
  return result;
}

bool MutantTester::passes_in_isolation(const MissCandidate& candidate) {
  return find_failing_classes(candidate.module_index, {candidate.test_class}).empty();
}

MutantTester::ClassNames MutantTester::find_failing_classes(std::size_t module_index,
                                                            const TestClasses& classes) {
  const ModuleResult result = run_classes(module_index, classes);
  if (result.host_failure.empty()) {
    return get_failed_classes(result);
  }
  if (classes.size() == 1) {
    return {classes.front().name};
  }
  const auto middle = classes.begin() + static_cast<std::ptrdiff_t>(classes.size() / 2);
  ClassNames failing_classes = find_failing_classes(module_index, {classes.begin(), middle});
  failing_classes.merge(find_failing_classes(module_index, {middle, classes.end()}));
  return failing_classes;
}

// Runs batches of 1, 2, 4 and so on, because the first class usually fails, and each hang costs a timeout.
MutantTester::ClassNames MutantTester::find_first_failing_class(std::size_t module_index,
                                                                const TestClasses& classes) {
  for (auto begin = classes.begin(), end = begin; begin != classes.end(); begin = end) {
    end = begin + std::min(begin - classes.begin() + 1, classes.end() - begin);
    const TestClasses batch(begin, end);
    const ModuleResult result = run_classes(module_index, batch);
    ClassNames failing_classes = result.host_failure.empty() ? get_failed_classes(result)
                                 : batch.size() == 1         ? ClassNames{batch.front().name}
                                                             : find_first_failing_class(module_index, batch);
    if (!failing_classes.empty()) {
      return failing_classes;
    }
  }
  return {};
}

void MutantTester::restore_build() {
  if (m_is_build_mutated) {
    m_driver.rebuild_all_projects();
    m_is_build_mutated = false;
  }
}

} // namespace td::audit
