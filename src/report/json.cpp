#include "td/report/json.hpp"

#include "td/report/selection.hpp"

#include <nlohmann/json.hpp>

namespace td::report {

namespace {

using Json = nlohmann::ordered_json;

constexpr int k_schema_version = 1;

const char* get_action_name(ModuleAction action) {
  return action == ModuleAction::skip ? "skip" : action == ModuleAction::run_classes ? "classes" : "whole";
}

Json to_nullable_string(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json serialize_module(const Module& module) {
  Json classes = Json::array();
  for (const ClassPlan& plan : module.classes) {
    classes.push_back({{"name", plan.name},
                       {"runs", is_selected(module, plan)},
                       {"reason", plan.reason},
                       {"tests", plan.test_count},
                       {"recordedSeconds", plan.recorded.count()}});
    if (plan.is_conditional) {
      classes.back()["conditional"] = true;
    }
    if (plan.rank > 0) {
      classes.back()["rank"] = plan.rank;
    }
    if (plan.deferral != Deferral::none) {
      classes.back()["deferred"] = true;
    }
    if (plan.is_budgeted) {
      classes.back()["budgeted"] = true;
    }
  }
  Json json = {{"project", module.project},
               {"framework", module.framework},
               {"action", get_action_name(module.action)},
               {"reason", module.reason},
               {"kept", module.kept},
               {"unjoinable", to_nullable_string(module.unjoinable)},
               {"classes", std::move(classes)}};
  if (module.is_budgeted) {
    json["budgeted"] = true;
  }
  return json;
}

} // namespace

std::string render_plan_json(const Run& run) {
  Json projects = Json::array();
  for (const Module& module : run.modules) {
    projects.push_back(serialize_module(module));
  }
  Json plan = {{"version", k_schema_version},       {"base", to_nullable_string(run.base)},
               {"changedPaths", run.changed_paths}, {"notes", run.notes},
               {"unreached", run.uncovered},        {"projects", std::move(projects)}};
  if (!run.fallback_reason.empty()) {
    plan["fallbackReason"] = run.fallback_reason;
  }
  if (run.budget) {
    plan["budget"] = {
        {"limit", run.budget->limit},    {"remaining", run.budget->is_remaining},
        {"split", run.budget->checksum}, {"deferredClasses", summarize_selection(run).deferred_class_count},
        {"changes", run.change_count},   {"exercisedChanges", run.exercised_change_count}};
  }
  return plan.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace td::report
