#include "resource_reads.hpp"

#include "corelib_hooks.hpp"
#include "hook_handler.hpp"
#include "modules.hpp"

#include <atomic>

namespace td::tracer {

namespace {

// Keys may come from data. Beyond these limits a lookup is logged as an enumeration, which bounds the size of
// the log and of the trace.
constexpr std::size_t k_max_key_length = 1024;
constexpr std::size_t k_max_key_record_count = 4096;
std::atomic<std::size_t> key_record_count = 0;

// Until this is set, each key is one of the runtime's or of a package's resources.
std::atomic<bool> has_first_party_set = false;

// Returns true if ResourceManager called the hooked method. Only the stub of the native call and the
// overloads of GetManifestResourceStream may be between them, so that a resolve handler does not qualify.
bool is_called_by_resource_loader() {
  constexpr int k_max_frame_count = 4;
  int frame_count = 0;
  bool is_loader = false;
  runtime::walk_stack([&](FunctionId function) {
    const Definition method = runtime::get_function_definition(function);
    is_loader = is_resource_loader_method(method);
    return !is_loader && find_module(method.module).role == ModuleRole::runtime &&
           ++frame_count < k_max_frame_count;
  });
  return is_loader;
}

} // namespace

void log_resource_request(ModuleId module, const std::string& name) {
  if (find_module(module).role != ModuleRole::first_party) {
    return;
  }
  const bool is_set = is_called_by_resource_loader();
  if (is_set) {
    has_first_party_set = true;
  }
  log_module_event(is_set ? Event::resource_set_requested : Event::resource_requested, module, name);
}

void log_resource_read(Event event, std::uint32_t data_offset, const std::string& key) {
  if (event == Event::resource_key_read && !has_first_party_set) {
    return;
  }
  if (key.empty() || key.size() > k_max_key_length || key_record_count >= k_max_key_record_count) {
    log_record_once({.event = Event::resource_set_listed, .number = data_offset});
  } else if (log_record_once({.event = event, .number = data_offset}, key)) {
    ++key_record_count;
  }
}

} // namespace td::tracer
