#include "history.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "test_driver.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::audit {

namespace {

// Returns the last `max_count` commits that change code, oldest first. Follows only first parents, so that a
// merged pull request counts as one change.
std::vector<std::string> find_commits(const ScratchRepository& repository, std::size_t max_count) {
  std::vector<std::string> commits =
      split(repository.run_git({"log", "--first-parent", "--min-parents=1", "--format=%H",
                                fmt::format("--max-count={}", max_count), repository.get_original_head(),
                                "--", "*.cs", "*.fs", "*.vb", "*.razor", "*.cshtml"}),
            '\n');
  std::ranges::reverse(commits);
  return commits;
}

// Fills in `result` for `result.commit`, with a map recorded `map_age` commits before its parent.
void replay_commit(const ScratchRepository& repository, std::size_t map_age, ReplayResult& result) {
  commands::Terminal silent_terminal(commands::Verbosity::silent);
  commands::Options options = repository.get_options();
  repository.check_out_commit(fmt::format("{}~{}", result.commit, map_age + 1));
  commands::run_record_command(options, silent_terminal);
  options.base = result.commit + "~1";
  repository.check_out_commit(result.commit);

  const Stopwatch stopwatch;
  TestDriver driver(options);
  const report::Run plan = driver.plan_changes();
  const Seconds planning_time = stopwatch.get_elapsed();

  report::Run project_level_plan = plan;
  for (std::size_t module_index = 0; module_index < plan.modules.size(); ++module_index) {
    const report::Module& module = plan.modules[module_index];
    if (!driver.get_discovered_classes(module_index).empty()) {
      project_level_plan.modules[module_index].action = ModuleAction::run_unfiltered;
    }
    if (module.action == ModuleAction::run_unfiltered) {
      result.unfiltered_run_reasons.push_back(module.reason);
    }
    if (result.first_reason.empty() && module.action != ModuleAction::skip) {
      result.first_reason = module.reason;
    }
  }
  result.selected = compute_selection_ratios(plan, plan);
  result.project_level_selected = compute_selection_ratios(project_level_plan, plan);
  if (!options.dry_run) {
    result.td_duration = planning_time + driver.measure_selected_tests();
    result.baseline_duration = driver.measure_baseline();
  }
}

} // namespace

std::vector<ReplayResult> replay_history(const ScratchRepository& repository, const Options& options,
                                         commands::Terminal& terminal) {
  const Stopwatch stopwatch;
  const std::vector<std::string> commits = find_commits(repository, options.commit_count);
  if (commits.empty()) {
    throw Error("no commit with a parent changes code; a shallow clone needs `git fetch --unshallow`");
  }
  // The user's map has traces from after these commits. They would be valid for them, and hide their changes.
  fs::remove(repository.get_options().map);
  std::vector<ReplayResult> results;
  for (const std::string& commit : commits) {
    if (stopwatch.get_elapsed() > options.time_limit) {
      break;
    }
    terminal.print_progress(fmt::format("Replaying commit {} of {}.", results.size() + 1, commits.size()));
    ReplayResult& result = results.emplace_back(ReplayResult{.commit = commit});
    try {
      replay_commit(repository, options.map_age, result);
      terminal.print_detail(fmt::format("Commit {:.10}: {}. {}", commit, describe_ratios(result.selected),
                                        result.first_reason));
    } catch (const Error& error) {
      result.error_message = summarize_error(error.what());
      terminal.print_detail(error.what());
    } catch (const Interrupted&) {
      results.pop_back();
      break;
    }
  }
  return results;
}

} // namespace td::audit
