#include "model_hook_handler.hpp"

#include "modules.hpp"

#include <atomic>
#include <utility>

namespace td::tracer {

using trace_log::LibraryHookAction;

namespace {

// The first copy of each module that was loaded.
std::atomic<ModuleId> expressions_module = 0;
std::atomic<ModuleId> entity_module = 0;
std::atomic<ModuleId> relational_module = 0;

// The text of Event::model_built so far. Empty unless this thread is building a model.
thread_local std::string pending_model;

// Returns false if `slot` already has a module.
bool assign_module(std::atomic<ModuleId>& slot, ModuleId module) {
  ModuleId expected = 0;
  return slot.compare_exchange_strong(expected, module);
}

} // namespace

void register_model_module(ModuleId module, std::string_view file_name) {
  if (file_name == "System.Linq.Expressions.dll") {
    assign_module(expressions_module, module);
  } else if ((file_name == trace_log::k_entity_module && !assign_module(entity_module, module)) ||
             (file_name == trace_log::k_relational_module && !assign_module(relational_module, module))) {
    // The exceptions in a second copy are not logged, so it counts as a model that is never built.
    append_record({.event = Event::model_started});
  }
}

bool is_building_model() {
  return !pending_model.empty();
}

void handle_model_hook(const trace_log::LibraryHook& hook, const std::string& text) {
  if (hook.action == LibraryHookAction::start_model) {
    // An overload without the hook's parameter calls the one that has it.
    if (!text.ends_with(trace_log::k_field_separator)) {
      pending_model = text.substr(0, text.find(trace_log::k_field_separator));
      append_record({.event = hook.event});
    }
  } else if (hook.action == LibraryHookAction::describe_model && is_building_model()) {
    pending_model += trace_log::k_field_separator + text;
  } else if (hook.action == LibraryHookAction::finish_model && is_building_model()) {
    append_record({.event = hook.event}, std::exchange(pending_model, {}));
  }
}

std::optional<Caller> find_model_caller() {
  if (!is_building_model()) {
    return std::nullopt;
  }
  ModuleId hooked = 0;
  ModuleId caller = 0;
  runtime::walk_stack([&](FunctionId function) {
    caller = runtime::get_function_definition(function).module;
    hooked = hooked == 0 ? caller : hooked;
    return caller == hooked;
  });
  return caller != 0 && caller == expressions_module
             ? std::optional(Caller{Origin::scanner, find_module(entity_module).number})
             : std::nullopt;
}

bool is_called_by_entity_framework() {
  bool is_found = false;
  if (entity_module != 0) {
    runtime::walk_stack([&](FunctionId function) {
      const ModuleId module = runtime::get_function_definition(function).module;
      is_found = module != 0 && (module == entity_module || module == relational_module);
      return !is_found;
    });
  }
  return is_found;
}

} // namespace td::tracer
