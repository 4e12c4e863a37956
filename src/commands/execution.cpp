#include "execution.hpp"

#include "coverage_run.hpp"
#include "td/commands/planned_run.hpp"
#include "traced_run.hpp"

#include <algorithm>
#include <iterator>

namespace td::commands {

namespace {

// Adds `result` to `total`, which has the results of the earlier batches of the same module.
void merge_result(ModuleResult result, std::optional<ModuleResult>& total) {
  if (!total) {
    total = std::move(result);
    return;
  }
  std::ranges::move(result.tests, std::back_inserter(total->tests));
  std::ranges::move(result.attachments, std::back_inserter(total->attachments));
  std::ranges::move(result.notes, std::back_inserter(total->notes));
  total->host_failure += result.host_failure;
  total->timed_out = total->timed_out || result.timed_out;
  total->duration += result.duration;
}

void execute_plan(const Session& session, const TestPlan& plan, report::Run& run,
                  publish::Reporter& reporter) {
  Jobs jobs = make_jobs(session, plan);
  if (jobs.jobs.empty()) {
    return;
  }
  for (execution::Job& job : jobs.jobs) {
    job.environment = reporter.get_environment();
  }
  if (session.coverage != nullptr) {
    session.coverage->attach_profiler(jobs);
  }
  Terminal& terminal = session.terminal;
  const execution::Listener listener{
      .on_command = [&](std::size_t, const std::string& command) { terminal.print_detail(command); },
      .on_output =
          [&](std::size_t, const std::string& text) {
            terminal.print_lines(text);
            reporter.scan_output(text);
          },
      .on_result = [&](std::size_t job,
                       const TestResult& result) { reporter.add_result(jobs.module_indices[job], result); }};
  const Stopwatch stopwatch;
  std::vector<ModuleResult> results = execution::run_tests(jobs.jobs, session.suite.arguments, listener);
  run.test_time += stopwatch.get_elapsed();
  for (std::size_t job = 0; job < results.size(); ++job) {
    for (const std::string& note : results[job].notes) {
      terminal.print_message(note);
      run.notes.push_back(note);
    }
    merge_result(std::move(results[job]), run.modules[jobs.module_indices[job]].result);
  }
}

// Returns the part of `batch` that was not recorded.
TestPlan record_batch(TracedRun& traced_run, const TestPlan& batch, report::Run& run) {
  auto [results, remaining] = traced_run.record_batch(batch);
  for (std::size_t module = 0; module < results.size(); ++module) {
    if (results[module]) {
      merge_result(std::move(*results[module]), run.modules[module].result);
    }
  }
  return std::move(remaining);
}

} // namespace

std::size_t execute_batches(Session& session, const TestPlan& plan, const std::vector<TestPlan>& batches,
                            report::Run& run, publish::Reporter& reporter) {
  std::optional<TracedRun> traced_run;
  if (session.options.records_traces) {
    traced_run.emplace(session, plan, run, reporter);
  }
  std::size_t batch_count = 0;
  while (batch_count < batches.size() && !report::has_failed(run)) {
    const TestPlan& batch = batches[batch_count++];
    execute_plan(session, traced_run ? record_batch(*traced_run, batch, run) : batch, run, reporter);
  }
  if (traced_run) {
    traced_run->finish_recording();
  }
  return batch_count;
}

} // namespace td::commands
