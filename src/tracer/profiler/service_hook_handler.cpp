#include "service_hook_handler.hpp"

#include "log_writer.hpp"

#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace td::tracer {

using trace_log::k_field_separator;
using trace_log::LibraryHookAction;

namespace {

struct ServiceThreadState {
  // The container that this thread built last, until its first request.
  std::uint32_t new_container = 0;
  // True from the creation of a descriptor or a container to the next request.
  bool is_registering = false;
  // True while the container plans how to satisfy a direct request.
  bool is_planning = false;
  // The services whose constructors are being planned, outermost first.
  std::vector<std::string> services;
};

thread_local ServiceThreadState service_state;

void log_service_event(Event event, const std::string& text) {
  static auto* const k_mutex = new std::mutex;
  static auto* const k_logged = new std::set<std::pair<Event, std::string>>;
  const std::lock_guard lock(*k_mutex);
  if (k_logged->emplace(event, text).second) {
    append_record({.event = event}, text);
  }
}

void log_request(Event event, const std::string& service_type) {
  ServiceThreadState& state = service_state;
  if (!state.services.empty()) {
    return log_service_event(event, state.services.back() + k_field_separator + service_type);
  }
  state.is_registering = false;
  state.is_planning = true;
  if (state.new_container != 0) {
    append_record({.event = Event::container_used, .number = std::exchange(state.new_container, 0)});
  }
  log_service_event(event, k_field_separator + service_type);
}

} // namespace

void handle_service_hook(const trace_log::LibraryHook& hook, const std::string& text) {
  ServiceThreadState& state = service_state;
  switch (hook.action) {
  case LibraryHookAction::create_descriptor:
    state.is_registering = true;
    break;
  case LibraryHookAction::read_descriptor:
    if (!state.is_registering && !state.is_planning) {
      log_service_event(hook.event, {});
    }
    break;
  case LibraryHookAction::create_container:
    state.is_registering = true;
    state.new_container = allocate_module_number(); // Unique among all processes.
    break;
  case LibraryHookAction::register_service:
    append_record({.event = hook.event, .number = state.new_container}, text);
    break;
  case LibraryHookAction::request_service:
    if (!text.empty()) { // Validation passes a descriptor instead.
      log_request(hook.event, text);
    }
    break;
  case LibraryHookAction::finish_request:
    state.is_planning = false;
    break;
  case LibraryHookAction::enter_service:
    state.services.push_back(text.substr(0, text.find(k_field_separator)));
    log_service_event(hook.event, text);
    break;
  case LibraryHookAction::exit_service:
    if (!state.services.empty()) {
      state.services.pop_back();
    }
    break;
  default:
    break;
  }
}

} // namespace td::tracer
