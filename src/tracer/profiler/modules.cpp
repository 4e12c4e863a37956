#include "modules.hpp"

#include "log_writer.hpp"
#include "startup_methods.hpp"

#include <mutex>
#include <unordered_map>

namespace td::tracer {

namespace {

struct ModuleTable {
  std::mutex mutex;
  std::unordered_map<ModuleId, Module> by_id;
};

// The table is never destroyed, because the runtime's threads keep calling the profiler while the process
// exits.
ModuleTable& get_module_table() {
  static auto* const k_modules = new ModuleTable;
  return *k_modules;
}

} // namespace

void add_module(ModuleId id, const ModuleSource& source) {
  Module module{allocate_module_number(), get_settings().get_module_role(source.path)};
  if (module.role == ModuleRole::first_party) {
    module.startup_methods = std::make_shared<std::set<std::uint32_t>>(find_startup_methods(source.path));
  }
  append_record({.event = Event::module_loaded, .detail = source.is_from_bytes, .module = module.number},
                source.path);
  const std::lock_guard lock(get_module_table().mutex);
  get_module_table().by_id[id] = module; // The id of an unloaded module may be reused.
}

Module find_module(ModuleId id) {
  const std::lock_guard lock(get_module_table().mutex);
  const auto found = get_module_table().by_id.find(id);
  return found == get_module_table().by_id.end() ? Module() : found->second;
}

Caller find_caller() {
  CallerClassifier classifier;
  runtime::walk_stack([&](FunctionId function) {
    const Module module = find_module(runtime::get_function_definition(function).module);
    return classifier.add_frame(module.number, module.role);
  });
  return classifier.get_caller();
}

std::uint32_t find_first_party_caller() {
  std::uint32_t caller = 0;
  bool is_by_library = false;
  runtime::walk_stack([&](FunctionId function) {
    const Module module = find_module(runtime::get_function_definition(function).module);
    is_by_library =
        is_by_library ||
        (caller == 0 && (module.role == ModuleRole::library || module.role == ModuleRole::scanner));
    caller = module.role == ModuleRole::first_party ? module.number : caller;
    return module.role != ModuleRole::runner && (!is_by_library || caller == 0);
  });
  return caller;
}

} // namespace td::tracer
