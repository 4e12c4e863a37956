#pragma once

#include "runtime.hpp"

// ReadyToRun code does not have the hooks, neither in a hooked method nor where the compiler inlined one. The
// runtime must compile those methods again.
namespace td::tracer {

void add_hooked_method(Definition method);
// For the callers of a hooked method, some of which bypass its hook although the runtime does not list them.
void reject_precompiled_code(Definition method);
// Searches the new `module` for inlined hooked methods, and all earlier modules for its own. Must be called
// after its hooks are installed.
void find_unhooked_code(ModuleId module);
void remove_precompiled_module(ModuleId module);

bool has_unhooked_code(Definition method);

} // namespace td::tracer
