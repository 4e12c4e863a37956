#include "td/report/priority.hpp"

#include "td/base/text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace td::report {

namespace {

constexpr std::size_t k_max_listed_rank = 10;

struct DeferredCounts {
  std::size_t class_count = 0;
  std::size_t project_count = 0; // Of the modules whose classes are unknown.
  std::size_t untraced_count = 0;

  bool is_empty() const { return class_count + project_count == 0; }
  std::string format_counts() const {
    const std::string classes = format_count(class_count, "selected class", "selected classes");
    const std::string projects = "all classes of " + format_count(project_count, "project", "projects");
    return project_count == 0 ? classes : class_count == 0 ? projects : classes + " and " + projects;
  }
};

DeferredCounts count_deferred(const Run& run, Deferral deferral) {
  DeferredCounts counts;
  for (const Module& module : run.modules) {
    counts.project_count += module.classes.empty() && module.deferral == deferral ? 1 : 0;
    for (const ClassPlan& class_plan : module.classes) {
      if (class_plan.deferral == deferral) {
        ++counts.class_count;
        counts.untraced_count +=
            class_plan.rank > 0 && !run.order[class_plan.rank - 1].has_usable_trace ? 1 : 0;
      }
    }
  }
  return counts;
}

std::string describe_budget(const Run& run, const Budget& budget) {
  if (budget.is_remaining) {
    return fmt::format(
        "This run has the classes that the budget of {} deferred, and omits {} that it included (split {}).",
        budget.limit, count_deferred(run, Deferral::budgeted_run).format_counts(), budget.checksum);
  }
  const DeferredCounts counts = count_deferred(run, Deferral::budget);
  if (counts.is_empty()) {
    return fmt::format("The budget of {} deferred no class.", budget.limit);
  }
  return fmt::format(
      "The budget of {} deferred {}{}, which `td test --remaining` runs (split {}).", budget.limit,
      counts.format_counts(),
      counts.untraced_count > 0 ? fmt::format(", {} without a usable trace", counts.untraced_count) : "",
      budget.checksum);
}

std::string format_item_name(const Run& run, const RankedItem& item) {
  const std::string label = format_module_label(run.modules[item.module]);
  if (item.class_names.size() > 1) {
    return fmt::format("{} classes of {} that must share a process", item.class_names.size(), label);
  }
  const std::string& name = item.class_names.front();
  return name.empty() ? "all tests of " + label : run.modules.size() > 1 ? name + " in " + label : name;
}

// Rounds up, so that the printed budget is sufficient.
std::string format_budget_ratio(double ratio) {
  return fmt::format("{:.1f}%", std::max(std::ceil(ratio * 1000), 1.0) / 10);
}

} // namespace

std::vector<std::string> describe_order(const Run& run, bool is_verbose) {
  if (run.order.size() < 2) {
    return {};
  }
  std::vector<std::string> lines{
      "Order for --fail-fast and --budget, with the estimated time of each class and "
      "the budget that includes it:"};
  const std::size_t listed_count =
      is_verbose ? run.order.size() : std::min(run.order.size(), k_max_listed_rank);
  for (std::size_t index = 0; index < listed_count; ++index) {
    const RankedItem& item = run.order[index];
    lines.push_back(fmt::format("{:>4} {:>9} {:>6}  {}: {}", index + 1, format_duration(item.duration),
                                format_budget_ratio(item.suite_ratio), format_item_name(run, item),
                                item.priority));
  }
  if (listed_count < run.order.size()) {
    lines.push_back(fmt::format("  and {} more (-v lists all)", run.order.size() - listed_count));
  }
  return lines;
}

std::vector<std::string> describe_rank(const Run& run, const ClassPlan& class_plan) {
  const RankedItem& item = run.order[class_plan.rank - 1];
  std::vector<std::string> lines{
      fmt::format("Rank {} of {}: {}.", class_plan.rank, run.order.size(), item.priority)};
  if (item.class_names.size() > 1) {
    lines.push_back(fmt::format("It is ranked as one of {}.", format_item_name(run, item)));
  }
  lines.push_back(fmt::format("It covers {}, {} of them before any other class, in an estimated {}.",
                              format_count(item.change_count, "change", "changes"), item.new_change_count,
                              format_duration(item.duration)));
  if (item.is_named_after_change) {
    lines.emplace_back("It or one of its tests is named after changed code, which raises its rank.");
  }
  lines.push_back(item.is_required ? "No budget defers it."
                                   : fmt::format("A budget of {}, or of {}s, includes it.",
                                                 format_budget_ratio(item.suite_ratio),
                                                 std::ceil(item.wall_time.count())));
  return lines;
}

std::string describe_selection_totals(const Run& run) {
  std::size_t class_count = 0;
  std::size_t test_count = 0;
  std::size_t selected_test_count = 0;
  Seconds time{};
  for (const Module& module : run.modules) {
    for (const ClassPlan& class_plan : module.classes) {
      ++class_count;
      test_count += class_plan.test_count;
      selected_test_count += is_selected(module, class_plan) ? class_plan.test_count : 0;
      time += class_plan.recorded;
    }
  }
  const SelectionSummary selection = summarize_selection(run);
  std::vector<std::string> parts;
  if (class_count > 0) {
    parts.push_back(fmt::format("{} of {} with {} of {}", selection.selected_class_count,
                                format_count(class_count, "class", "classes"), selected_test_count,
                                format_count(test_count, "test", "tests")));
  }
  if (time > Seconds()) {
    parts.push_back(fmt::format("{:.1f}% of the recorded time ({} of {})",
                                selection.selected_time / time * 100,
                                format_duration(selection.selected_time), format_duration(time)));
  }
  if (selection.selected_undiscovered_count > 0) {
    parts.push_back(fmt::format("{}all tests of {}", parts.empty() ? "" : "and ",
                                format_count(selection.selected_undiscovered_count, "project", "projects")));
  }
  return fmt::format("Total to run: {}.", parts.empty() ? "no tests" : join(parts, ", "));
}

std::string describe_deferrals(const Run& run) {
  std::vector<std::string> sentences;
  if (run.budget) {
    sentences.push_back(describe_budget(run, *run.budget));
  }
  if (const DeferredCounts counts = count_deferred(run, Deferral::failure); !counts.is_empty()) {
    sentences.push_back(
        fmt::format("The run stopped after a failure, so {} did not run.", counts.format_counts()));
  }
  if (run.change_count > 0 && summarize_selection(run).has_deferred_tests()) {
    sentences.push_back(
        fmt::format("The other classes exercise {}% of the changed code that the selection covers "
                    "({} of {} methods, types and files).",
                    get_exercised_percentage(run), run.exercised_change_count, run.change_count));
  }
  return join(sentences, " ");
}

std::size_t get_exercised_percentage(const Run& run) {
  return run.change_count == 0 ? 100 : run.exercised_change_count * 100 / run.change_count;
}

} // namespace td::report
