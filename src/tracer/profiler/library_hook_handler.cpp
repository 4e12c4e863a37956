#include "library_hook_handler.hpp"

#include "log_writer.hpp"
#include "model_hook_handler.hpp"
#include "service_hook_handler.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace td::tracer {

using trace_log::LibraryHookAction;
using trace_log::Receiver;

namespace {

struct HandlerState {
  std::mutex mutex;
  std::map<std::pair<ModuleId, std::uint32_t>, Receiver> receiver_types;
  std::set<ClassId> environment_providers;
  std::set<std::tuple<Event, Receiver, std::u16string>> logged;
};

thread_local bool is_data_access_expected = false;
thread_local bool is_testing_emptiness = false;
thread_local bool is_link_pending = false;
thread_local std::u16string requested_link;
thread_local std::u16string pending_fields;

HandlerState& get_handler_state() {
  static auto* const k_state = new HandlerState;
  return *k_state;
}

// Replaces an unpaired surrogate by U+FFFD.
std::string convert_to_utf8(std::u16string_view units) {
  std::string text;
  for (std::size_t index = 0; index < units.size(); ++index) {
    char32_t code_point = units[index];
    if ((code_point & 0xFC00) == 0xD800 && index + 1 < units.size() &&
        (units[index + 1] & 0xFC00) == 0xDC00) {
      code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (units[++index] & 0x3FF));
    } else if ((code_point & 0xF800) == 0xD800) {
      code_point = 0xFFFD;
    }
    int trail_count = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    text += static_cast<char>(trail_count == 0 ? code_point
                                               : 0xFF80 >> trail_count | code_point >> 6 * trail_count);
    while (trail_count-- > 0) {
      text += static_cast<char>(0x80 | (code_point >> 6 * trail_count & 0x3F));
    }
  }
  return text;
}

Receiver classify_receiver(ObjectId object, Event event) {
  if (object == nullptr) {
    return Receiver::other;
  }
  const ClassId type = *reinterpret_cast<const ClassId*>(object);
  const Definition definition = runtime::get_class_definition(type);
  HandlerState& state = get_handler_state();
  const std::lock_guard lock(state.mutex);
  if (event == Event::configuration_provider_created) {
    state.environment_providers.insert(type);
  }
  if (state.environment_providers.contains(type)) {
    return Receiver::environment_provider;
  }
  const auto found = state.receiver_types.find({definition.module, definition.token});
  return found == state.receiver_types.end() ? Receiver::other : found->second;
}

// Returns the texts of the preceding hooks with LibraryHookAction::add_field, followed by `text`.
std::u16string take_fields(ObjectId text) {
  return std::exchange(pending_fields, {}).append(runtime::get_string(text));
}

void log_library_event(Event event, Receiver receiver, std::u16string_view text) {
  HandlerState& state = get_handler_state();
  const std::lock_guard lock(state.mutex);
  if (state.logged.emplace(event, receiver, text).second) {
    append_record({.event = event, .detail = static_cast<std::uint16_t>(receiver)}, convert_to_utf8(text));
    // The analysis applies a read only to the prefixes that precede it, so each read must be logged again.
    if (event == Event::configuration_provider_created) {
      std::erase_if(state.logged, [](const auto& logged) {
        return std::get<Receiver>(logged) == Receiver::environment_provider &&
               std::get<Event>(logged) != Event::configuration_provider_created;
      });
    }
  }
}

} // namespace

void register_receiver_type(Definition type, Receiver receiver) {
  const std::lock_guard lock(get_handler_state().mutex);
  get_handler_state().receiver_types[{type.module, type.token}] = receiver;
}

void log_library_exception(std::u16string_view message) {
  if (is_called_by_entity_framework()) {
    log_library_event(Event::entity_exception_thrown, Receiver::other, message);
  }
}

void handle_library_hook(ObjectId receiver, ObjectId text, const trace_log::LibraryHook* hook) {
  switch (hook->action) {
  case LibraryHookAction::log:
    break;
  case LibraryHookAction::log_data_access:
    is_data_access_expected = true;
    break;
  case LibraryHookAction::ignore_data_access:
    is_data_access_expected = true;
    return;
  case LibraryHookAction::log_unknown_data_access:
    if (std::exchange(is_data_access_expected, false)) {
      return;
    }
    break;
  case LibraryHookAction::mark_emptiness_test:
    is_testing_emptiness = classify_receiver(receiver, hook->event) == Receiver::configuration;
    return;
  case LibraryHookAction::request_link:
    is_link_pending = true;
    requested_link = take_fields(text);
    append_record({.event = Event::link_requested});
    return;
  case LibraryHookAction::resolve_link:
    if (std::exchange(is_link_pending, false)) {
      append_record({.event = Event::link_resolved});
    }
    return log_library_event(hook->event, Receiver::other,
                             take_fields(text) + char16_t{trace_log::k_field_separator} + requested_link);
  case LibraryHookAction::start_model:
  case LibraryHookAction::describe_model:
  case LibraryHookAction::finish_model:
    return handle_model_hook(*hook, convert_to_utf8(take_fields(text)));
  case LibraryHookAction::log_while_building_model:
    if (!is_building_model()) {
      return;
    }
    break;
  case LibraryHookAction::add_field:
    pending_fields = take_fields(text) + char16_t{trace_log::k_field_separator};
    return;
  default:
    // The getters of another hook may run this one, so only a hook with a text takes the pending fields.
    return handle_service_hook(*hook, hook->parameter.empty() ? "" : convert_to_utf8(take_fields(text)));
  }
  const bool is_test = is_testing_emptiness && hook->event == Event::configuration_section_listed;
  log_library_event(is_test ? Event::configuration_section_tested : hook->event,
                    classify_receiver(receiver, hook->event), take_fields(text));
}

} // namespace td::tracer
