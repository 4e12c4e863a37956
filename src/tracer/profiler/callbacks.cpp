// The object that the runtime loads as its profiler (ICorProfilerCallback2), as a plain function table. In a
// new process, every first-party method that runs is first compiled or inlined, so those two events identify
// the executed methods.

#include "corelib_hooks.hpp"
#include "hook_handler.hpp"
#include "library_hook_handler.hpp"
#include "library_hooks.hpp"
#include "log_writer.hpp"
#include "modules.hpp"
#include "precompiled_code.hpp"
#include "probes.hpp"
#include "td/trace_log/coverage_profiler.hpp"
#include "version_reads.hpp"

#include <array>

namespace td::tracer {

namespace {

constexpr Result k_ok = 0;
constexpr auto k_no_interface = static_cast<Result>(0x80004002);
constexpr auto k_cancel_activation = static_cast<Result>(0x80131375);

// An interface is identified by the first 32 bits of its id.
constexpr std::uint32_t k_profiler_callback = 0x176FBED1;
constexpr std::uint32_t k_profiler_callback_2 = 0x8A8CC829;

Result ignore_event() {
  return k_ok;
}

Result query_interface(void* self, const std::uint32_t* id, void** result) {
  const bool is_supported = *id == k_profiler_callback || *id == k_profiler_callback_2;
  *result = is_supported ? self : nullptr;
  return is_supported ? k_ok : k_no_interface;
}

template <runtime::EventSet Events>
Result handle_initialize(void* /*self*/, void* unknown) {
  if (!is_tracing() || !runtime::connect_profiler(unknown, Events)) {
    return k_cancel_activation;
  }
  append_record({.event = Event::profiler_attached, .number = get_process_id()});
  return k_ok;
}

Result handle_module_load_finished(void* /*self*/, ModuleId module, Result status) {
  if (status >= 0) {
    const ModuleSource source = runtime::get_module_source(module);
    add_module(module, source);
    if (source.path.ends_with("/System.Private.CoreLib.dll")) {
      install_corelib_hooks(module, source.path);
    } else {
      install_library_hooks(module, source.path);
    }
    find_unhooked_code(module);
  }
  return k_ok;
}

Result handle_module_unload_started(void* /*self*/, ModuleId module) {
  remove_precompiled_module(module);
  return k_ok;
}

Result handle_class_load_finished(void* /*self*/, ClassId type, Result /*status*/) {
  const Definition definition = runtime::get_class_definition(type);
  if (const Module module = find_module(definition.module); module.role == ModuleRole::first_party) {
    append_record({.event = Event::type_loaded, .module = module.number, .number = definition.token});
  }
  return k_ok;
}

void wait_unless_starting(Definition method, const Module& module) {
  if (!module.startup_methods->contains(method.token)) {
    wait_at_start_barrier();
  }
}

// A module load is not evidence of use, because some test adapters load every assembly in the output
// directory.
void log_if_watched(Definition method, const Module& module) {
  if (module.role == ModuleRole::watched_library) {
    append_record({.event = Event::watched_method_compiled, .module = module.number, .number = method.token});
  }
}

Result handle_compilation_started(void* /*self*/, FunctionId function, std::int32_t /*may_block*/) {
  const Definition method = runtime::get_function_definition(function);
  const Module module = find_module(method.module);
  log_if_watched(method, module);
  if (module.role == ModuleRole::first_party) {
    wait_unless_starting(method, module);
    log_compilation(function, method, module);
  }
  return k_ok;
}

Result handle_precompiled_code_search(void* /*self*/, FunctionId function,
                                      std::int32_t* use_precompiled_code) {
  const Definition method = runtime::get_function_definition(function);
  const Module module = find_module(method.module);
  log_if_watched(method, module);
  *use_precompiled_code = has_unhooked_code(method) || module.role == ModuleRole::first_party ? 0 : 1;
  return k_ok;
}

// The compiler may have read the IL just before another thread added the probes, so an inlined method counts
// as a whole.
Result handle_inlining(void* /*self*/, FunctionId /*caller*/, FunctionId callee, std::int32_t* allow) {
  const Definition method = runtime::get_function_definition(callee);
  const Module module = find_module(method.module);
  log_if_watched(method, module);
  *allow = module.role != ModuleRole::first_party || can_inline(method, module) ? 1 : 0;
  if (module.role == ModuleRole::first_party && *allow != 0) {
    wait_unless_starting(method, module);
    append_record({.event = Event::method_compiled, .module = module.number, .number = method.token});
  }
  return k_ok;
}

Result handle_exception_thrown(void* /*self*/, ObjectId exception) {
  const std::u16string_view message = runtime::read_string_field(exception, get_exception_message_field());
  log_versions_in_message(message);
  log_library_exception(message);
  cancel_directory_search();
  return k_ok;
}

// The handlers of the coverage profiler, which installs no hooks.

Result handle_coverage_module_load(void* /*self*/, ModuleId module, Result status) {
  if (status >= 0) {
    add_module(module, runtime::get_module_source(module));
  }
  return k_ok;
}

Result handle_coverage_compilation_started(void* /*self*/, FunctionId function, std::int32_t /*may_block*/) {
  const Definition method = runtime::get_function_definition(function);
  if (const Module module = find_module(method.module); module.role == ModuleRole::first_party) {
    begin_hidden_compilation(function, method, module);
  }
  return k_ok;
}

Result handle_coverage_compilation_finished(void* /*self*/, FunctionId function, Result /*status*/,
                                            std::int32_t /*may_block*/) {
  const Definition method = runtime::get_function_definition(function);
  if (const Module module = find_module(method.module); module.role == ModuleRole::first_party) {
    end_hidden_compilation(method, module);
  }
  return k_ok;
}

Result handle_coverage_inlining(void* /*self*/, FunctionId /*caller*/, FunctionId callee,
                                std::int32_t* allow) {
  *allow =
      find_module(runtime::get_function_definition(callee).module).role == ModuleRole::first_party ? 0 : 1;
  return k_ok;
}

// A COM object that lives as long as the process. Slots that are not set do nothing and succeed.
class ComObject {
public:
  ComObject() { m_slots.fill(reinterpret_cast<void*>(&ignore_event)); }

  template <typename Function>
  ComObject* set_slot(std::size_t slot, Function* function) {
    m_slots.at(slot) = reinterpret_cast<void*>(function);
    return this;
  }

private:
  [[maybe_unused]] void** m_table = m_slots.data();
  std::array<void*, 128> m_slots{};
};

Result create_instance(void* /*self*/, void* /*outer*/, const void* /*id*/, void** result) {
  *result = (new ComObject)
                ->set_slot(0, query_interface)
                ->set_slot(3, handle_initialize<runtime::EventSet::all>)
                ->set_slot(14, handle_module_load_finished)
                ->set_slot(15, handle_module_unload_started)
                ->set_slot(19, handle_class_load_finished)
                ->set_slot(23, handle_compilation_started)
                ->set_slot(25, handle_precompiled_code_search)
                ->set_slot(28, handle_inlining)
                ->set_slot(54, handle_exception_thrown);
  return k_ok;
}

Result create_coverage_instance(void* /*self*/, void* /*outer*/, const void* /*id*/, void** result) {
  *result = (new ComObject)
                ->set_slot(0, query_interface)
                ->set_slot(3, handle_initialize<runtime::EventSet::modules_and_compilation>)
                ->set_slot(14, handle_coverage_module_load)
                ->set_slot(23, handle_coverage_compilation_started)
                ->set_slot(24, handle_coverage_compilation_finished)
                ->set_slot(25, handle_precompiled_code_search)
                ->set_slot(28, handle_coverage_inlining);
  return k_ok;
}

} // namespace

} // namespace td::tracer

// The runtime looks up this symbol.
extern "C" [[gnu::visibility("default")]] td::tracer::Result
DllGetClassObject(const std::uint32_t* class_id, const void* /*id*/, void** result) {
  *result = (new td::tracer::ComObject)
                ->set_slot(3, *class_id == td::trace_log::k_coverage_profiler_id_prefix
                                  ? td::tracer::create_coverage_instance
                                  : td::tracer::create_instance);
  return td::tracer::k_ok;
}
