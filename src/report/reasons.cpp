#include "td/report/reasons.hpp"

#include "td/base/text.hpp"
#include "td/model/startup.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::report {

namespace {

struct ReasonFormatter {
  const DescribeChange& describe_change;

  std::string operator()(const reason::NoDependencyChanged&) const { return "no dependency changed"; }
  std::string operator()(const reason::NoChangedFile&) const { return "no changed file affects it"; }
  std::string operator()(const reason::OtherShard&) const { return "it belongs to another shard"; }
  std::string operator()(const reason::RunAll& run_all) const {
    return run_all.option + " selects all tests";
  }
  std::string operator()(const reason::AlwaysRun&) const { return "it matches alwaysRun in td.json"; }
  std::string operator()(const reason::LinkedPath& link) const {
    return link.changed_path ? "td.json links it to " + *link.changed_path
                             : "td.json links it to paths, and git cannot list the changed files";
  }
  std::string operator()(const reason::NoTrace&) const { return "no trace is recorded for it"; }
  std::string operator()(const reason::NotPassed& result) const {
    switch (result.outcome) {
    case TraceOutcome::crashed:
      return "its test host crashed in the recording";
    case TraceOutcome::hung:
      return "it timed out in the recording";
    case TraceOutcome::skipped:
      return result.untraceable_reason.empty()
                 ? "one of its tests was skipped or had no result in the recording"
                 : "one of its tests was skipped in the recording, and " + result.untraceable_reason;
    case TraceOutcome::flaky:
      return "it is flaky: it both failed and passed under the same conditions";
    case TraceOutcome::untraceable:
      return result.untraceable_reason;
    default:
      return "it failed in the recording";
    }
  }
  std::string operator()(const reason::StaleDependency& stale) const { return describe_change(stale.id); }
  std::string operator()(const reason::StartupUnchanged& unchanged) const {
    return fmt::format(
        "the canary {} shows that the services, routes and entity types that it uses are unchanged",
        unchanged.canary);
  }
  std::string operator()(const reason::StartupChanged& change) const {
    switch (change.kind) {
    case DependencyKind::service:
    case DependencyKind::service_presence:
      return fmt::format("the registration of {} changed", change.name);
    case DependencyKind::all_services:
      return "it enumerates the service registrations, which changed";
    case DependencyKind::route:
      return change.name == k_view_lookup ? "a Razor view was added or removed at a path that it looks up"
                                          : "the endpoints changed that may match a path that it requests";
    case DependencyKind::controller_routes:
      return change.name.starts_with('/')
                 ? fmt::format("it generates a link to the page {}, whose routes changed", change.name)
                 : fmt::format("it generates a link to the controller {}, whose actions changed",
                               change.name);
    case DependencyKind::entity_type:
      return fmt::format("the entity type {}, its table or a related one changed", change.name);
    case DependencyKind::all_entity_types: // The name is that of a canary.
      return change.name.empty()
                 ? "the EF Core model or its migrations changed in a way that may affect any entity type"
                 : fmt::format(
                       "the EF Core model changed, and the canary {} now gets an exception from EF Core",
                       change.name);
    default:
      return "it may use any endpoint, such as for a link or an OpenAPI document, and one changed";
    }
  }
  std::string operator()(const reason::CanaryFailed& failure) const {
    return fmt::format("the startup changed, and the canary {} did not pass under the tracer",
                       failure.canary);
  }
  std::string operator()(const reason::NewStartupCode& code) const {
    return fmt::format("the startup changed, and the canary {} now also runs {}", code.canary, code.method);
  }
  std::string operator()(const reason::SharedState& state) const {
    return fmt::format("it reads {}, which changed code in {} may modify", state.state_name,
                       state.writer_class);
  }
  std::string operator()(const reason::OrderDependent& order) const {
    return order.class_name + " is order-dependent (it fails in isolation)";
  }
  std::string operator()(const reason::NoMap&) const { return "there is no usable map"; }
  std::string operator()(const reason::EarlierMapFormat&) const {
    return "its traces are from an earlier version of td";
  }
  std::string operator()(const reason::OtherConfiguration& other) const {
    return "it was recorded under another test configuration: " + join(other.differing_keys, ", ");
  }
  std::string operator()(const reason::Unsupported& unsupported) const { return unsupported.cause; }
  std::string operator()(const reason::FilterConflict&) const {
    return "its filter cannot be combined with a class filter";
  }
  std::string operator()(const reason::DiscoveryFailed& failure) const {
    return "test discovery failed: " + failure.error;
  }
  std::string operator()(const reason::NoTestsDiscovered&) const { return "no tests were discovered"; }
  std::string operator()(const reason::ClassesSelected&) const { return "some of its classes are selected"; }
};

// Returns the most frequent reason of the classes that run. `classes` has at least one of those.
std::string summarize_class_reasons(const std::vector<ClassPlan>& classes) {
  std::map<std::string_view, std::size_t> counts;
  for (const ClassPlan& test_class : classes) {
    if (test_class.runs) {
      ++counts[test_class.reason];
    }
  }
  const auto most_frequent =
      std::ranges::max_element(counts, std::less(), [](const auto& entry) { return entry.second; });
  return std::string(most_frequent->first) +
         (counts.size() > 1 ? ", and " + format_count(counts.size() - 1, "other reason", "other reasons")
                            : "");
}

std::string describe_module_reason(const ModuleSelection& selection, Mode mode, const Module& module) {
  const SelectionReason& cause = selection.reason;
  if (std::holds_alternative<reason::ClassesSelected>(cause)) {
    return mode != Mode::record
               ? summarize_class_reasons(module.classes)
               : fmt::format("{} of {} traces are stale or missing",
                             std::ranges::count_if(module.classes, &ClassPlan::runs), module.classes.size());
  }
  if (mode == Mode::record && std::holds_alternative<reason::DiscoveryFailed>(cause)) {
    return "test discovery failed"; // The module's result has the error.
  }
  if (mode == Mode::record && !selection.is_validated) {
    return describe_reason(cause) + ", so all its tests always run";
  }
  if (selection.is_validated && std::holds_alternative<reason::OtherShard>(cause)) {
    return "its selected classes belong to other shards";
  }
  return describe_reason(cause);
}

} // namespace

std::string describe_reason(const SelectionReason& selection_reason, const DescribeChange& describe_change) {
  return std::visit(ReasonFormatter{describe_change}, selection_reason);
}

void describe_selection(const ModuleSelection& selection, Mode mode, const DescribeChange& describe_change,
                        Module& module) {
  module.action = selection.action;
  module.classes.clear();
  for (const ClassSelection& selected : selection.classes) {
    const TestClass& test_class = selected.test_class;
    std::string text = describe_reason(selected.reason, describe_change);
    if (!test_class.selected_methods.empty()) {
      text += fmt::format(" ({} of its {} methods)", test_class.selected_methods.size(),
                          test_class.methods.size());
    }
    const bool is_conditional = !selected.conditional_traces.empty();
    text += is_conditional ? " (unless a canary shows that it is unaffected)" : "";
    module.classes.push_back({.name = test_class.name,
                              .runs = selected.action == ClassAction::run,
                              .reason = std::move(text),
                              .test_count = test_class.test_count,
                              .recorded = selected.recorded_duration,
                              .other_shard = selected.action == ClassAction::run_in_other_shard,
                              .is_conditional = is_conditional});
  }
  module.reason = describe_module_reason(selection, mode, module);
}

} // namespace td::report
