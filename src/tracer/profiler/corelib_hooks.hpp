#pragma once

#include "runtime.hpp"

namespace td::tracer {

// Instruments the reflection methods of System.Private.CoreLib, whose file is `path`. If one of them is not
// found, logs Event::hooks_missing, and td falls back on coarser dependencies.
void install_corelib_hooks(ModuleId core_library, const std::string& path);

// Returns the message field of System.Exception. Its module is 0 if the hooks are missing.
Definition get_exception_message_field();

// Returns true if `method` is one with which ResourceManager opens a resource, and all of k_resource_hooks
// are installed.
bool is_resource_loader_method(Definition method);

} // namespace td::tracer
