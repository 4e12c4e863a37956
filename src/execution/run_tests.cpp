#include "td/execution/run_tests.hpp"

#include "common/imports.hpp"
#include "common/test_host.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/registry.hpp"
#include "td/test_config/failure_policy.hpp"
#include "test_round.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace td::execution {

namespace {

std::string get_method_name(const TestResult& test) {
  return test.class_name + "." + test.method;
}

// Returns the names of the classes and methods that have a result in `result`.
std::set<std::string> collect_reported_names(const ModuleResult& result) {
  std::set<std::string> names;
  for (const TestResult& test : result.tests) {
    names.insert({test.class_name, get_method_name(test)});
  }
  return names;
}

// Returns the selected classes and methods of `job` that have no result in `result`.
StringList find_missing_tests(const Job& job, const ModuleResult& result) {
  const std::set<std::string> reported_names = collect_reported_names(result);
  StringList missing;
  for (const TestClass& selected_class : job.classes.value_or(std::vector<TestClass>())) {
    if (selected_class.test_count > 0 && !reported_names.contains(selected_class.name)) {
      missing.push_back(selected_class.name);
      continue;
    }
    for (const std::string& method : selected_class.selected_methods) {
      if (!reported_names.contains(selected_class.name + "." + method)) {
        missing.push_back(selected_class.name + "." + method);
      }
    }
  }
  return missing;
}

// The results of a job's first round, with which those of its second round are compared.
class FirstRound {
public:
  explicit FirstRound(const ModuleResult& result) : m_names(collect_reported_names(result)) {
    for (const TestResult& test : result.tests) {
      if (is_failure(test.outcome)) {
        m_failed_methods.insert(get_method_name(test));
      }
    }
  }

  // A test that ran twice is reported once, unless it failed only the second time.
  bool is_duplicate(const TestResult& test) const {
    return (is_failure(test.outcome) ? m_failed_methods : m_names).contains(get_method_name(test));
  }

private:
  std::set<std::string> m_names;
  std::set<std::string> m_failed_methods;
};

// Runs each of `jobs` whose entry in `results` lacks a selected test again, unfiltered, and merges the
// results.
void rerun_incomplete_jobs(const RoundJobs& jobs, const test_config::TestArguments& arguments,
                           const Listener& listener, std::vector<ModuleResult>& results) {
  RoundJobs unfiltered_jobs;
  std::map<std::size_t, FirstRound> first_rounds;
  for (const auto& [job_index, job] : jobs) {
    ModuleResult& result = results[job_index];
    if (job.classes && job.module->adapter->is_selection_failure(result)) {
      result.host_failure.clear();
    }
    // A crash, or a failure under a stop-on-failure option, would end the user's run early too.
    const bool has_stopped_early =
        !result.host_failure.empty() ||
        (has_failure(result) && (test_config::has_failure_limit(*job.module->configuration, arguments) ||
                                 frameworks::is_fail_fast(*job.module->configuration)));
    if (const StringList missing = find_missing_tests(job, result); !missing.empty() && !has_stopped_early) {
      result.notes.push_back(fmt::format(
          "td's class filter matched no test of {}{}, so all tests of the project were run without it",
          missing.front(), missing.size() > 1 ? fmt::format(" and {} more", missing.size() - 1) : ""));
      unfiltered_jobs[job_index] = {
          .module = job.module, .environment = job.environment, .profiler_variables = job.profiler_variables};
      first_rounds.emplace(job_index, result);
    }
  }
  if (unfiltered_jobs.empty()) {
    return;
  }
  Listener deduplicating_listener = listener;
  deduplicating_listener.on_result = [&](std::size_t job_index, const TestResult& test) {
    if (listener.on_result && !first_rounds.at(job_index).is_duplicate(test)) {
      listener.on_result(job_index, test);
    }
  };
  for (auto& [job_index, unfiltered] : run_round(unfiltered_jobs, arguments, deduplicating_listener)) {
    ModuleResult& result = results[job_index];
    std::ranges::copy_if(
        unfiltered.tests, std::back_inserter(result.tests),
        [&first = first_rounds.at(job_index)](const TestResult& test) { return !first.is_duplicate(test); });
    result.attachments = unfiltered.attachments;
    result.host_failure = unfiltered.host_failure;
    result.duration += unfiltered.duration;
  }
}

// Applies FrameworkAdapter::extend_selection to `job`. Returns a warning for the user, or "" if `job` is
// unchanged.
std::string extend_job(Job& job) {
  std::optional<frameworks::ExtendedSelection> extended =
      job.classes ? job.module->adapter->extend_selection(*job.module->configuration,
                                                          {job.discovered_classes, *job.classes})
                  : std::nullopt;
  if (!extended) {
    return "";
  }
  job.classes = std::move(extended->classes);
  return fmt::format("td added to the selected tests of {}, because {}", job.module->name, extended->reason);
}

} // namespace

std::vector<ModuleResult> run_tests(const std::vector<Job>& jobs, const test_config::TestArguments& arguments,
                                    const Listener& listener) {
  std::vector<ModuleResult> results(jobs.size());
  RoundJobs round_jobs;
  for (std::size_t job_index = 0; job_index < jobs.size(); ++job_index) {
    Job job = jobs[job_index];
    if (job.classes && job.classes->empty()) {
      continue;
    }
    if (!job.module->unsupported.empty() || !job.module->unjoinable.empty()) {
      job.classes.reset();
    }
    if (std::string warning = extend_job(job); !warning.empty()) {
      results[job_index].notes.push_back(std::move(warning));
    }
    round_jobs[job_index] = std::move(job);
  }
  if (!round_jobs.empty()) {
    for (auto& [job_index, result] : run_round(round_jobs, arguments, listener)) {
      append_strings(result.notes, results[job_index].notes);
      results[job_index] = std::move(result);
    }
    rerun_incomplete_jobs(round_jobs, arguments, listener, results);
  }
  return results;
}

} // namespace td::execution
