#pragma once

#include "log_writer.hpp"
#include "runtime.hpp"
#include "td/trace_log/hook_table.hpp"

#include <string>

namespace td::tracer {

using trace_log::Hook;

// Called by the prologue of each hooked method with the values of the hook's two operands. A text operand is
// UTF-8 from malloc, or 0, and is freed here.
int handle_hook(std::uintptr_t subject, std::uintptr_t argument, const Hook* hook);

// The prologue of a hook with HookAction::log_members calls such a function instead of handle_hook, because
// the native call has only three parameters. `name` is a text operand.
using MemberHandler = int (*)(std::uintptr_t type, std::uintptr_t binding_flags, std::uintptr_t name);
MemberHandler get_member_handler(MemberKind kind);

// Replaces handle_hook for HookAction::log_directory_search. `directory` and `expression` are text operands.
int handle_search_hook(std::uintptr_t directory, std::uintptr_t expression, std::uintptr_t is_recursive);

// Must be called on the throwing thread for each exception, because a search that fails sets no filter.
void cancel_directory_search();

// Logs `record` with its origin and caller. Reflection can sit in a hot loop, so a record that was already
// logged with the user as its origin is dropped without a stack walk. Returns true if it appended a record
// whose origin is not the runner.
bool log_record_once(Record record, const std::string& text = {});

// Logs `event` if `module` is first-party.
void log_module_event(Event event, ModuleId module, const std::string& text = {});

} // namespace td::tracer
