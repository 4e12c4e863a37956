#include "fail_fast.hpp"

#include "execution.hpp"
#include "prioritized_run.hpp"
#include "td/base/text.hpp"
#include "td/execution/runner_outputs.hpp"
#include "td/platform/capacity.hpp"
#include "td/selection/shared_process.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace td::commands {

namespace {

// Returns why the classes of `module` must run in one `dotnet test`, or std::nullopt.
std::optional<std::string> find_batch_conflict(const suite::TestSuite& suite,
                                               const suite::TestModule& module) {
  if (!module.tests.configuration->hooks.empty()) {
    return "your targets that hook the test run would run for each batch";
  }
  const std::vector<execution::RunnerOutput> outputs =
      execution::find_runner_outputs(module.tests, suite.arguments);
  const auto writer = std::ranges::find(outputs, true, &execution::RunnerOutput::may_overwrite_file);
  return writer == outputs.end()
             ? std::nullopt
             : std::optional("each batch could overwrite the file of " + writer->description);
}

selection::ItemIndices merge_batches(std::span<const selection::ItemIndices> batches) {
  std::set<std::size_t> indices;
  for (const selection::ItemIndices& batch : batches) {
    indices.insert(batch.begin(), batch.end());
  }
  return {indices.begin(), indices.end()};
}

// No item may be in two of `batches`. Returns the number of those that ran.
std::size_t execute_items(Session& session, std::span<const selection::ItemIndices> batches,
                          PlannedRun& planned, publish::Reporter& reporter) {
  std::vector<TestPlan> batch_plans;
  for (const selection::ItemIndices& batch : batches) {
    batch_plans.push_back(selection::restrict_plan(planned.plan, planned.ranking, batch));
  }
  return execute_batches(session,
                         selection::restrict_plan(planned.plan, planned.ranking, merge_batches(batches)),
                         batch_plans, planned.run, reporter);
}

} // namespace

Batches plan_batches(const Session& session, PlannedRun& planned) {
  std::map<std::size_t, std::size_t> item_counts; // By module.
  for (const std::size_t index : planned.scheduled_items) {
    ++item_counts[planned.ranking.items[index].module];
  }
  std::set<std::size_t> undivided_modules;
  for (const auto& [module, item_count] : item_counts) {
    const suite::TestModule& test_module = session.suite.modules[module];
    if (const std::optional<std::string> conflict =
            item_count > 1 ? find_batch_conflict(session.suite, test_module) : std::nullopt) {
      undivided_modules.insert(module);
      planned.run.notes.push_back(
          fmt::format("{} runs in one batch, since {}.", test_module.tests.name, *conflict));
    }
  }
  Batches batches{selection::split_into_batches(planned.ranking, planned.scheduled_items, undivided_modules,
                                                platform::get_processor_count())};
  batches.repeated_modules = selection::repeat_in_last_batch(
      planned.ranking, selection::find_shared_process_modules(planned.plan), batches.items);
  return batches;
}

std::string describe_batches(const PlannedRun& planned, const Batches& batches) {
  std::vector<std::string> sizes;
  for (const selection::ItemIndices& batch : batches.items) {
    std::size_t class_count = 0;
    for (const std::size_t index : batch) {
      class_count += planned.ranking.items[index].class_names.size();
    }
    sizes.push_back(std::to_string(class_count));
  }
  return fmt::format(
      "The classes run in batches of {}, up to the first batch with a failure.{}", join(sizes, ", "),
      batches.repeated_modules.empty() ? "" : " Those that may share changed state all run in the last one.");
}

void execute_until_failure(Session& session, const Batches& batches, PlannedRun& planned,
                           publish::Reporter& reporter) {
  const std::span items(batches.items);
  const bool has_repetition = !batches.repeated_modules.empty();
  std::size_t executed_count =
      execute_items(session, items.first(items.size() - (has_repetition ? 1 : 0)), planned, reporter);
  if (has_repetition && !report::has_failed(planned.run)) {
    for (const std::size_t module : batches.repeated_modules) {
      planned.run.modules[module].result.reset();
      reporter.begin_rerun(module);
    }
    executed_count += execute_items(session, items.last(1), planned, reporter);
  }
  if (executed_count < items.size()) {
    defer_other_items(merge_batches(items.first(executed_count)), report::Deferral::failure, planned);
  }
}

} // namespace td::commands
