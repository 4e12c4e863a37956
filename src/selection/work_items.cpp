#include "td/selection/work_items.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace td::selection {

namespace {

// A failure is recent for this long before the module's newest trace. The clock would make the order
// unstable.
constexpr auto k_max_failure_age = std::chrono::days(7);
// Shorter names occur in other names by chance.
constexpr std::size_t k_min_matched_name_size = 3;
// In a rewrite, the names of test methods no longer distinguish classes, and searching them is slow.
constexpr std::size_t k_max_matched_change_count = 50;

template <typename... Reasons>
bool has_reason(const SelectionReason& selection_reason) {
  return (std::holds_alternative<Reasons>(selection_reason) || ...);
}

bool has_failed(const Trace& trace) {
  return trace.outcome == TraceOutcome::failed || trace.outcome == TraceOutcome::crashed ||
         trace.outcome == TraceOutcome::hung;
}

struct FailedClasses {
  std::set<std::string_view> recently;
  std::set<std::string_view> in_budgeted_run;
};

FailedClasses find_failed_classes(const Traces& traces) {
  std::map<std::pair<std::string_view, std::string_view>, const Trace*> newest_traces;
  Timestamp newest_time;
  for (const Trace* trace : traces) {
    const Trace*& newest = newest_traces[{trace->class_name, trace->method}];
    newest = newest == nullptr || trace->recorded > newest->recorded ? trace : newest;
    newest_time = std::max(newest_time, trace->recorded);
  }
  FailedClasses failed;
  for (const Trace* trace : traces) {
    if (!has_failed(*trace)) {
      continue;
    }
    const bool is_newest = newest_traces.at({trace->class_name, trace->method}) == trace;
    // A method can fail only because it needs the rest of its class.
    if ((trace->method.empty() || trace->is_from_budgeted_run) &&
        (is_newest || newest_time - trace->recorded < k_max_failure_age)) {
      failed.recently.insert(trace->class_name);
    }
    if (is_newest && trace->is_from_budgeted_run) {
      failed.in_budgeted_run.insert(trace->class_name);
    }
  }
  return failed;
}

std::optional<ChangeOrigin> find_direct_origin(const ClassSelection& test_class,
                                               const OriginQueries& queries) {
  if (test_class.action != ClassAction::run ||
      has_reason<reason::RunAll, reason::AlwaysRun, reason::NotPassed>(test_class.reason)) {
    return std::nullopt;
  }
  if (has_reason<reason::LinkedPath>(test_class.reason)) {
    return ChangeOrigin::branch;
  }
  if (has_reason<reason::NoTrace>(test_class.reason)) {
    return queries.find_class_origin(test_class.test_class.name);
  }
  std::optional<ChangeOrigin> origin;
  for (const DependencyId id : test_class.stale_dependencies) {
    origin = std::min(origin.value_or(ChangeOrigin::base), queries.find_dependency_origin(id));
    if (origin == ChangeOrigin::branch) {
      break;
    }
  }
  return origin;
}

// Returns the name of the method or property in `display_name`, or an empty name for a constructor.
std::string_view get_method_name(std::string_view display_name) {
  display_name.remove_suffix(display_name.ends_with("()") ? 2 : 0);
  const std::size_t dot = display_name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : display_name.substr(dot + 1);
}

bool contains_name(std::string_view text, std::string_view name) {
  return name.size() >= k_min_matched_name_size && text.find(name) != std::string_view::npos;
}

CoveredChange make_change(DependencyId id, const Dependency& dependency, const TestClass& test_class,
                          bool searches_methods) {
  if (!is_method_kind(dependency.kind) && !is_type_kind(dependency.kind)) {
    return {Hasher().add(dependency.path).add(dependency.key).add(dependency.name).finish(), id};
  }
  const std::string_view method_name =
      is_method_kind(dependency.kind) ? get_method_name(dependency.name) : "";
  const auto contains_method_name = [&](const std::string& name) { return contains_name(name, method_name); };
  return {dependency.key, id, contains_name(test_class.name, get_outer_type_name(dependency.name)),
          contains_method_name(test_class.name) ||
              (searches_methods && std::ranges::any_of(test_class.methods, contains_method_name))};
}

// Sets the changes of `item`. Returns true if the branch has changed `test_class` itself.
bool add_changes(const ClassSelection& test_class, const MapContents& map, const OriginQueries& queries,
                 WorkItem& item) {
  const std::string_view class_name = get_outer_class_name(test_class.test_class.name);
  bool is_edited = false;
  for (const DependencyId id : test_class.stale_dependencies) {
    const Dependency& dependency = map.dependencies[id];
    if (queries.find_dependency_origin(id) == item.origin) {
      item.changes.push_back(make_change(id, dependency, test_class.test_class,
                                         item.changes.size() < k_max_matched_change_count));
      is_edited = is_edited || ((is_method_kind(dependency.kind) || is_type_kind(dependency.kind)) &&
                                get_outer_type_name(dependency.name) == class_name);
    }
  }
  return is_edited && item.origin == ChangeOrigin::branch;
}

Priority get_change_priority(std::optional<ChangeOrigin> origin, bool has_trace) {
  if (origin == ChangeOrigin::branch) {
    return Priority::branch_change;
  }
  // A class without a trace may cover the branch's changes, even if the base has added it.
  return origin == ChangeOrigin::base && has_trace ? Priority::base_change : Priority::other;
}

WorkItem merge_items(std::vector<WorkItem> items) {
  WorkItem merged{.module = items.front().module,
                  .priority = std::ranges::min_element(items, std::less(), &WorkItem::priority)->priority,
                  .origin = std::ranges::min_element(items, std::less(), &WorkItem::origin)->origin};
  std::set<DependencyId> dependencies;
  for (WorkItem& item : items) {
    merged.class_names.push_back(std::move(item.class_names.front()));
    merged.is_required = merged.is_required || item.is_required;
    merged.has_usable_trace = merged.has_usable_trace && item.has_usable_trace;
    merged.has_failed_in_budgeted_run = merged.has_failed_in_budgeted_run || item.has_failed_in_budgeted_run;
    merged.test_count += item.test_count;
    merged.cost.add_classes(item.cost);
    std::ranges::copy_if(item.changes, std::back_inserter(merged.changes), [&](const CoveredChange& change) {
      return item.origin == merged.origin && dependencies.insert(change.dependency).second;
    });
  }
  return merged;
}

} // namespace

std::string_view get_outer_class_name(std::string_view class_name) {
  class_name = class_name.substr(0, class_name.find_first_of("+`"));
  return class_name.substr(class_name.rfind('.') + 1);
}

std::string_view get_outer_type_name(std::string_view display_name) {
  display_name = display_name.substr(0, display_name.find_first_of(".("));
  return display_name.substr(display_name.rfind(' ') +
                             1); // A constructor has the prefix "new " or "static ".
}

std::vector<std::optional<ChangeOrigin>> find_class_origins(const ModuleSelection& selection,
                                                            const OriginQueries& queries) {
  std::vector<std::optional<ChangeOrigin>> origins(selection.classes.size());
  std::map<std::string_view, std::optional<ChangeOrigin>> origins_by_name;
  for (std::size_t index = 0; selection.is_validated && index < origins.size(); ++index) {
    origins[index] = find_direct_origin(selection.classes[index], queries);
    origins_by_name[selection.classes[index].test_class.name] = origins[index];
  }
  // A class that another one makes run inherits its origin.
  for (std::size_t index = 0; index < origins.size(); ++index) {
    const ClassSelection& test_class = selection.classes[index];
    const auto* state = std::get_if<reason::SharedState>(&test_class.reason);
    const auto* order = std::get_if<reason::OrderDependent>(&test_class.reason);
    if (test_class.action == ClassAction::run && (state != nullptr || order != nullptr)) {
      origins[index] =
          std::min(origins[index].value_or(ChangeOrigin::base),
                   origins_by_name[state != nullptr ? state->writer_class : order->class_name].value_or(
                       ChangeOrigin::unknown));
    }
  }
  return origins;
}

Cost estimate_all_classes(const ModuleSelection& selection, const CostModel& costs) {
  if (selection.classes.empty()) {
    return costs.estimate_module();
  }
  Cost total;
  for (const ClassSelection& test_class : selection.classes) {
    total.add_classes(costs.estimate_class({.name = test_class.test_class.name}));
  }
  return total;
}

std::vector<WorkItem> make_work_items(std::size_t module, const ModuleSelection& selection,
                                      const MapContents& map, const Traces& traces, const CostModel& costs,
                                      const OriginQueries& queries) {
  if (selection.action == ModuleAction::skip) {
    return {};
  }
  if (!selection.is_validated || selection.classes.empty()) {
    return {{.module = module,
             .class_names = {""},
             .is_required = true,
             .has_usable_trace = false,
             .cost = estimate_all_classes(selection, costs)}};
  }
  const std::vector<std::optional<ChangeOrigin>> origins = find_class_origins(selection, queries);
  const FailedClasses failed = find_failed_classes(traces);
  std::vector<WorkItem> items;
  for (std::size_t index = 0; index < origins.size(); ++index) {
    const ClassSelection& test_class = selection.classes[index];
    const std::string& name = test_class.test_class.name;
    if (test_class.action != ClassAction::run) {
      continue;
    }
    const bool has_trace = !has_reason<reason::NoTrace>(test_class.reason);
    const bool is_new = !has_trace && origins[index] != ChangeOrigin::base;
    WorkItem item{.module = module,
                  .class_names = {name},
                  .is_required = is_new || has_reason<reason::RunAll, reason::AlwaysRun>(test_class.reason),
                  .has_usable_trace = has_trace && !has_reason<reason::NotPassed>(test_class.reason),
                  .has_failed_in_budgeted_run = failed.in_budgeted_run.contains(name),
                  .test_count = test_class.test_class.test_count,
                  .cost = costs.estimate_class(test_class.test_class),
                  .origin = origins[index].value_or(ChangeOrigin::unknown)};
    const bool is_edited = add_changes(test_class, map, queries, item);
    item.priority = is_new || is_edited              ? Priority::edited_test
                    : failed.recently.contains(name) ? Priority::recent_failure
                                                     : get_change_priority(origins[index], has_trace);
    items.push_back(std::move(item));
  }
  if (items.size() > 1 && has_reason<reason::OrderDependent>(selection.reason)) {
    return {merge_items(std::move(items))};
  }
  return items;
}

} // namespace td::selection
