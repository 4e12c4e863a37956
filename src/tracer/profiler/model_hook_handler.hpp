#pragma once

#include "caller_classifier.hpp"
#include "runtime.hpp"
#include "td/trace_log/library_hook_table.hpp"

#include <optional>

// Follows the creation of EF Core's models, which is synchronous.
namespace td::tracer {

// Must be called for each module that is loaded. `file_name` is the last component of its path.
void register_model_module(ModuleId module, std::string_view file_name);

bool is_building_model();

// Handles `hook`, whose action is one of those for a model, with its text `text`.
void handle_model_hook(const trace_log::LibraryHook& hook, const std::string& text);

// Returns EF Core as the caller if System.Linq.Expressions called System.Private.CoreLib on a thread that is
// building a model. It lists a type's properties for each lambda such as `order => order.Name`.
std::optional<Caller> find_model_caller();

// Returns true if a method of EF Core is on the stack of this thread.
bool is_called_by_entity_framework();

} // namespace td::tracer
