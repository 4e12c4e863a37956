#include "hook_handler.hpp"

#include "log_writer.hpp"
#include "model_hook_handler.hpp"
#include "modules.hpp"
#include "resource_reads.hpp"
#include "version_reads.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace td::tracer {

using trace_log::HookAction;

namespace {

constexpr std::uintptr_t k_binding_ignore_case = 0x01;
constexpr std::uintptr_t k_binding_non_public = 0x20;

// Member names may come from data. Beyond these limits a lookup is logged as one of the entire list, which
// bounds the size of the log and of the trace.
constexpr std::size_t k_max_name_length = 256;
constexpr std::size_t k_max_named_record_count = 4096;
std::atomic<std::size_t> named_record_count = 0;

// True from the start of a directory search until it sets its own filter.
thread_local bool is_filter_expected = false;

std::string take_text(std::uintptr_t text) {
  char* characters = std::bit_cast<char*>(text);
  std::string copy = characters == nullptr ? "" : characters;
  std::free(characters);
  return copy;
}

// Returns the member name in the text operand `text`, or an empty string if it exceeds a limit.
std::string take_member_name(std::uintptr_t text) {
  std::string name = take_text(text);
  if (name.size() > k_max_name_length || named_record_count >= k_max_named_record_count) {
    name.clear();
  }
  return name;
}

void log_definition(Event event, Definition definition, const std::string& member_name = {},
                    std::uint16_t detail = 0) {
  const Module module = find_module(definition.module);
  if (module.role == ModuleRole::first_party &&
      log_record_once({.event = event, .detail = detail, .module = module.number, .number = definition.token},
                      member_name) &&
      !member_name.empty()) {
    ++named_record_count;
  }
}

void log_members(ClassId type, MemberKind kind, std::uintptr_t binding_flags, const std::string& name) {
  const std::uint16_t detail =
      MemberList{kind, (binding_flags & k_binding_non_public) != 0}.to_byte() |
      ((binding_flags & k_binding_ignore_case) != 0 ? trace_log::k_ignore_case_bit : 0);
  // Even a query of declared members can read the attributes of the members that they override.
  const bool includes_base_types = kind != MemberKind::constructors && kind != MemberKind::nested_types;
  while (type != 0) {
    ClassId base = 0;
    log_definition(Event::members_listed, runtime::get_class_definition(type, &base), name, detail);
    type = includes_base_types ? base : 0;
  }
}

template <MemberKind Kind>
int handle_member_hook(std::uintptr_t type, std::uintptr_t binding_flags, std::uintptr_t name) {
  log_members(type, Kind, binding_flags, take_member_name(name));
  return 0;
}

template <std::size_t... Kinds>
constexpr auto make_member_handlers(std::index_sequence<Kinds...> /*kinds*/) {
  return std::array<MemberHandler, sizeof...(Kinds)>{&handle_member_hook<static_cast<MemberKind>(Kinds)>...};
}

// Returns true if the analysis of `event` depends on the calling module as well as on the origin.
bool is_caller_dependent(Event event) {
  return event == Event::types_listed || event == Event::environment_listed || event == Event::variable_read;
}

} // namespace

MemberHandler get_member_handler(MemberKind kind) {
  return make_member_handlers(std::make_index_sequence<k_member_kind_count>())
      .at(static_cast<std::size_t>(kind));
}

int handle_search_hook(std::uintptr_t directory, std::uintptr_t expression, std::uintptr_t is_recursive) {
  is_filter_expected = true;
  std::error_code ignored;
  // Event::directory_listed has the path in the same form.
  const std::string path = (std::filesystem::absolute(take_text(directory), ignored) / "")
                               .lexically_normal()
                               .parent_path()
                               .string();
  const std::string text = path + '\0' + take_text(expression);
  // A recursive search also enters the subdirectories that do not match.
  if (is_recursive == 0 && get_settings().is_watched_path(path)) {
    const Caller caller = find_caller();
    append_record({.event = Event::directory_searched, .origin = caller.origin, .caller = caller.module},
                  text);
  }
  return 0;
}

void cancel_directory_search() {
  is_filter_expected = false;
}

bool log_record_once(Record record, const std::string& text) {
  static auto* const k_mutex = new std::mutex;
  static auto* const k_logged = new std::map<std::string, Caller>;
  std::string key = text;
  assembly::append_bytes(key, record);
  std::optional<Caller> earlier;
  if (const std::lock_guard lock(*k_mutex); k_logged->contains(key)) {
    earlier = k_logged->at(key);
  }
  if (earlier && (earlier->origin == Origin::user || earlier->origin == Origin::watched_library) &&
      !is_caller_dependent(record.event)) {
    return false;
  }
  const std::optional<Caller> model_caller =
      record.event == Event::members_listed ? find_model_caller() : std::nullopt;
  Caller caller = model_caller ? *model_caller : find_caller();
  caller.module = record.event == Event::types_listed ? find_first_party_caller() : caller.module;
  if (earlier != caller) {
    record.origin = caller.origin;
    record.caller = caller.module;
    append_record(record, text);
    const std::lock_guard lock(*k_mutex);
    (*k_logged)[key] = caller;
  }
  return earlier != caller && caller.origin != Origin::runner;
}

void log_module_event(Event event, ModuleId module, const std::string& text) {
  if (const Module found = find_module(module); found.role == ModuleRole::first_party) {
    log_record_once({.event = event, .module = found.number}, text);
  }
}

int handle_hook(std::uintptr_t subject, std::uintptr_t argument, const Hook* hook) {
  switch (hook->action) {
  case HookAction::log_members:          // See get_member_handler.
  case HookAction::log_directory_search: // See handle_search_hook.
    break;
  case HookAction::log_recursion_change:
    if (argument != 0) {
      append_record({.event = hook->event});
    }
    break;
  case HookAction::log_filter_change:
    if (!std::exchange(is_filter_expected, false)) {
      append_record({.event = hook->event});
    }
    break;
  case HookAction::log_resource_request:
    log_resource_request(subject, take_text(argument));
    break;
  case HookAction::log_resource_read:
    log_resource_read(hook->event, static_cast<std::uint32_t>(subject), take_text(argument));
    break;
  case HookAction::log_type:
    log_definition(hook->event, subject == 0 ? Definition() : runtime::get_class_definition(subject),
                   take_member_name(argument));
    break;
  case HookAction::log_method:
    log_definition(hook->event, runtime::get_function_definition(subject));
    break;
  case HookAction::log_module:
    log_module_event(hook->event, subject, take_text(argument));
    break;
  case HookAction::log_text:
    log_record_once({.event = hook->event}, take_text(argument));
    break;
  case HookAction::log_named_version:
    if (const std::string name = take_text(subject); !name.empty()) {
      log_record_once({.event = hook->event}, name);
    }
    break;
  case HookAction::log_full_name:
  case HookAction::log_qualified_name:
    log_versions_in_type_name(subject, hook->action == HookAction::log_qualified_name);
    break;
  }
  return 0;
}

} // namespace td::tracer
