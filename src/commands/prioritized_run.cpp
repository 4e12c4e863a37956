#include "prioritized_run.hpp"

#include "td/selection/shared_process.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

namespace {

constexpr std::size_t k_split_checksum_size = 8;

const char* describe_priority(const selection::WorkItem& item) {
  switch (item.priority) {
  case selection::Priority::edited_test:
    return "it is new or edited";
  case selection::Priority::recent_failure:
    return "it failed recently";
  case selection::Priority::branch_change:
    return "it covers changes of this branch";
  case selection::Priority::base_change:
    return "it covers only changes that are on the base";
  case selection::Priority::other:
    break;
  }
  return !item.has_usable_trace ? "it has no usable trace"
         : item.changes.empty() ? "it is selected whatever it covers"
                                : "it covers changes of unknown origin";
}

selection::BudgetedClasses resolve_budgeted_classes(const std::vector<selection::PlannedClass>& classes,
                                                    const report::Run& run) {
  selection::BudgetedClasses budgeted;
  for (const selection::PlannedClass& planned_class : classes) {
    const auto module = std::ranges::find_if(run.modules, [&](const report::Module& candidate) {
      return candidate.project == planned_class.project && candidate.framework == planned_class.framework;
    });
    if (module != run.modules.end()) {
      budgeted.emplace(module - run.modules.begin(), planned_class.name);
    }
  }
  return budgeted;
}

// Sets `run.budget`, and flags the classes of `budgeted` in `run`.
void describe_split(const PriorityOptions& options, const selection::BudgetedClasses& budgeted,
                    report::Run& run) {
  Hash sum = 0;
  for (const auto& [module, class_name] : budgeted) {
    sum +=
        Hasher().add(run.modules[module].project).add(run.modules[module].framework).add(class_name).finish();
  }
  run.budget = {options.budget_text, options.is_remaining, to_hex(sum).substr(0, k_split_checksum_size)};
  for (std::size_t module = 0; module < run.modules.size(); ++module) {
    run.modules[module].is_budgeted = budgeted.contains({module, ""});
    for (report::ClassPlan& class_plan : run.modules[module].classes) {
      class_plan.is_budgeted = budgeted.contains({module, class_plan.name});
    }
  }
}

void add_overrun_note(const PriorityOptions& options, PlannedRun& planned) {
  const selection::RunEstimate estimate = selection::estimate_items(planned.ranking, planned.scheduled_items);
  const selection::Budget& budget = *options.budget;
  const bool has_unknown_time = std::ranges::any_of(planned.scheduled_items, [&](std::size_t index) {
    return planned.ranking.items[index].class_names.front().empty();
  });
  if (has_unknown_time ||
      (budget.suite_ratio ? planned.budget_ranking.get_suite_ratio(estimate) > *budget.suite_ratio
                          : estimate.get_wall_time() > *budget.wall_time)) {
    planned.run.notes.push_back(fmt::format(
        "The run may exceed the budget of {}. A budget includes at least one class, and never defers "
        "new classes, those that alwaysRun names, or projects that run without a trace.",
        options.budget_text));
  }
}

} // namespace

void describe_ranking(PlannedRun& planned) {
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> ranks;
  for (const selection::WorkItem& item : planned.ranking.items) {
    planned.scheduled_items.push_back(planned.run.order.size());
    planned.run.order.push_back(
        {.module = item.module,
         .class_names = item.class_names,
         .priority = describe_priority(item),
         .is_required = item.is_required,
         .has_usable_trace = item.has_usable_trace,
         .is_named_after_change = std::ranges::any_of(item.changes,
                                                      [](const selection::CoveredChange& change) {
                                                        return change.is_type_named || change.is_member_named;
                                                      }),
         .change_count = item.subject_count,
         .new_change_count = item.new_subject_count,
         .duration = item.cost.serial,
         .suite_ratio = item.suite_ratio,
         .wall_time = item.wall_time});
    for (const std::string& class_name : item.class_names) {
      ranks[{item.module, class_name}] = planned.run.order.size();
    }
  }
  for (std::size_t module = 0; module < planned.run.modules.size(); ++module) {
    for (report::ClassPlan& class_plan : planned.run.modules[module].classes) {
      class_plan.rank = std::max(ranks[{module, class_plan.name}], ranks[{module, ""}]);
    }
  }
}

void apply_budget(const Session& session, PlannedRun& planned) {
  const PriorityOptions& options = session.options.priority;
  const selection::BudgetedClasses budgeted =
      options.budgeted_classes ? resolve_budgeted_classes(*options.budgeted_classes, planned.run)
                               : selection::fit_budget(planned.budget_ranking, *options.budget);
  describe_split(options, budgeted, planned.run);
  if (options.is_remaining) {
    defer_other_items(selection::add_module_items(planned.ranking,
                                                  selection::find_shared_process_modules(planned.plan),
                                                  selection::find_remaining_items(planned.ranking, budgeted)),
                      report::Deferral::budgeted_run, planned);
  } else {
    defer_other_items(selection::find_budgeted_items(planned.ranking, budgeted), report::Deferral::budget,
                      planned);
    add_overrun_note(options, planned);
  }
}

void defer_other_items(selection::ItemIndices indices, report::Deferral deferral, PlannedRun& planned) {
  planned.plan = selection::restrict_plan(std::move(planned.plan), planned.ranking, indices);
  for (std::size_t module_index = 0; module_index < planned.plan.size(); ++module_index) {
    const ModuleSelection& module_plan = planned.plan[module_index];
    report::Module& module = planned.run.modules[module_index];
    if (module_plan.action == ModuleAction::skip && module.action != ModuleAction::skip) {
      module.deferral = deferral;
    }
    module.action = module_plan.action;
    for (std::size_t index = 0; index < module.classes.size(); ++index) {
      if (report::ClassPlan& class_plan = module.classes[index];
          class_plan.runs && module_plan.classes[index].action == ClassAction::defer) {
        class_plan.runs = false;
        class_plan.deferral = deferral;
      }
    }
  }
  const selection::ChangeCounts counts = selection::count_changes(planned.ranking, indices);
  planned.run.change_count = counts.total;
  planned.run.exercised_change_count = counts.exercised;
  planned.scheduled_items = std::move(indices);
}

} // namespace td::commands
