#pragma once

#include "runtime.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::tracer {

// Makes events report instances of exactly the class `type` as `receiver`.
void register_receiver_type(Definition type, trace_log::Receiver receiver);

// Must be called on the throwing thread for each exception, with its `message`.
void log_library_exception(std::u16string_view message);

// Called by the instrumented methods with the managed calling convention. The thread then stays in
// cooperative mode, so the garbage collector cannot move `receiver` and `text`. Both may be null.
void handle_library_hook(ObjectId receiver, ObjectId text, const trace_log::LibraryHook* hook);

} // namespace td::tracer
