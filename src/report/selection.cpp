#include "td/report/selection.hpp"

#include "td/base/text.hpp"
#include "td/report/priority.hpp"
#include "td/report/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace td::report {

namespace {

void add_module(SelectionSummary& selection, const Module& module) {
  if (module.classes.empty()) {
    ++(module.deferral != Deferral::none     ? selection.deferred_undiscovered_count
       : module.action == ModuleAction::skip ? selection.unselected_undiscovered_count
                                             : selection.selected_undiscovered_count);
  }
  for (const ClassPlan& class_plan : module.classes) {
    if (is_selected(module, class_plan)) {
      ++selection.selected_class_count;
      selection.selected_time += class_plan.recorded;
    } else if (class_plan.deferral != Deferral::none) {
      ++selection.deferred_class_count;
      selection.deferred_time += class_plan.recorded;
    } else if (class_plan.other_shard) {
      ++selection.other_shard_class_count;
    } else {
      ++selection.unselected_class_count;
      selection.unselected_time += class_plan.recorded;
    }
  }
}

std::string format_class_ratio(std::size_t count, const SelectionSummary& selection) {
  const std::size_t total_count = selection.selected_class_count + selection.unselected_class_count +
                                  selection.other_shard_class_count + selection.deferred_class_count;
  return fmt::format("{} of {}", count, format_count(total_count, "class", "classes"));
}

// Returns "not selected" for Deferral::none.
const char* get_deferral_state(Deferral deferral) {
  switch (deferral) {
  case Deferral::budget:
    return "deferred";
  case Deferral::budgeted_run:
    return "in budget";
  case Deferral::failure:
    return "not run";
  case Deferral::none:
    break;
  }
  return "not selected";
}

// Without an estimate of the wall time, the text refers to the sum of the recorded durations.
std::string describe_saved_time(const Run& run, const SelectionSummary& selection) {
  std::string text =
      run.saved_time
          ? fmt::format("an estimated {} against a run of all tests", format_duration(*run.saved_time))
          : fmt::format("about {} of test time", format_duration(selection.unselected_time));
  if (selection.selected_undiscovered_count + selection.unselected_undiscovered_count +
          selection.deferred_undiscovered_count ==
      0) {
    const Seconds total_time = selection.selected_time + selection.unselected_time + selection.deferred_time;
    text += fmt::format(" ({}{:.0f}% of the recorded time)", run.saved_time ? "they have " : "",
                        std::floor(selection.unselected_time / total_time * 100));
  }
  return text;
}

std::string describe_unselected_tests(const Run& run) {
  const SelectionSummary selection = summarize_selection(run);
  std::vector<std::string> parts;
  if (selection.unselected_class_count > 0) {
    parts.push_back(format_class_ratio(selection.unselected_class_count, selection));
  }
  if (selection.unselected_undiscovered_count > 0) {
    parts.push_back("all classes of " +
                    format_count(selection.unselected_undiscovered_count, "project", "projects"));
  }
  if (parts.empty()) {
    return run.merged_partial ? "These results come from a partial run: some tests were not selected." : "";
  }
  const bool is_shadow_run = run.mode == Mode::shadow;
  std::string text =
      fmt::format("{}: {}", is_shadow_run ? "Would not be selected" : "Not selected", join(parts, " and "));
  if (selection.unselected_time > Seconds::zero()) {
    text += ", saving " + describe_saved_time(run, selection);
    if (selection.unselected_undiscovered_count > 0) {
      text += ", excluding projects without recorded times";
    }
  }
  return text + ".";
}

std::string describe_applied_configuration(const Module& module) {
  if (module.kept.empty()) {
    return "";
  }
  const std::string others = join({module.kept.begin(), module.kept.end() - 1}, ", ");
  return fmt::format("using {}{}{}", others, others.empty() ? "" : " and ", module.kept.back());
}

std::string describe_uncombinable_filter(const Module& module) {
  return module.unjoinable.empty()
             ? ""
             : fmt::format("td cannot combine its class filter with {}, so it adds no filter",
                           module.unjoinable);
}

} // namespace

bool starts_test_host(const Module& module, Mode mode) {
  return module.action != ModuleAction::skip || mode == Mode::shadow;
}

bool is_selected(const Module& module, const ClassPlan& class_plan) {
  return module.action == ModuleAction::run_unfiltered ||
         (module.action == ModuleAction::run_classes && class_plan.runs);
}

const char* get_selection_state(const Module& module, const ClassPlan& class_plan) {
  if (is_selected(module, class_plan)) {
    return "selected";
  }
  return class_plan.other_shard ? "other shard" : get_deferral_state(class_plan.deferral);
}

SelectionSummary summarize_selection(const Module& module) {
  SelectionSummary selection;
  add_module(selection, module);
  return selection;
}

SelectionSummary summarize_selection(const Run& run) {
  SelectionSummary selection;
  for (const Module& module : run.modules) {
    add_module(selection, module);
  }
  return selection;
}

bool is_partial(const Run& run) {
  const SelectionSummary selection = summarize_selection(run);
  return run.merged_partial || selection.other_shard_class_count > 0 ||
         (run.mode != Mode::shadow && selection.has_unselected_tests());
}

std::string describe_action(const Module& module, Mode mode) {
  if (mode == Mode::merge) {
    return module.machine.empty() ? "ran" : "ran on " + module.machine;
  }
  const SelectionSummary selection = summarize_selection(module);
  const std::string class_ratio = format_class_ratio(selection.selected_class_count, selection);
  if (mode == Mode::record) {
    return module.action == ModuleAction::skip ? "nothing to record"
           : module.classes.empty()            ? "record all classes"
                                               : "record " + class_ratio;
  }
  if (module.action == ModuleAction::skip) {
    return mode == Mode::shadow ? "would not be selected" : get_deferral_state(module.deferral);
  }
  return fmt::format(
      "{} {}{}", mode == Mode::shadow ? "would run" : "run",
      module.action == ModuleAction::run_unfiltered ? "all tests" : class_ratio,
      selection.has_deferred_tests()
          ? fmt::format(" (of {} selected)", selection.selected_class_count + selection.deferred_class_count)
          : "");
}

std::string describe_plan(const Module& module, Mode mode) {
  return describe_action(module, mode) + (module.reason.empty() ? "" : ": " + module.reason);
}

std::string describe_savings(const Run& run) {
  return std::string(trim(describe_deferrals(run) + " " + describe_unselected_tests(run)));
}

std::vector<std::string> describe_configuration(const Run& run) {
  std::vector<std::string> messages;
  for (const Module& module : run.modules) {
    if (!starts_test_host(module, run.mode)) {
      continue;
    }
    for (const std::string& part :
         {describe_applied_configuration(module), describe_uncombinable_filter(module)}) {
      const std::string message = fmt::format("{}: {}", module.project, part);
      if (!part.empty() && std::ranges::find(messages, message) == messages.end()) {
        messages.push_back(message);
      }
    }
  }
  return messages;
}

std::vector<std::string> describe_misses(const Run& run) {
  std::vector<std::string> messages;
  messages.reserve(run.misses.size());
  for (const Miss& miss : run.misses) {
    messages.push_back(
        fmt::format("{} in {}", miss.class_name,
                    format_module_label({.project = miss.project, .framework = miss.framework})));
  }
  return messages;
}

} // namespace td::report
