#pragma once

#include "runtime.hpp"

// Instruments the methods in k_library_hooks.
namespace td::tracer {

// Does nothing unless `path` is an assembly in that table. Logs Event::library_hooked if all its methods are
// instrumented. If a read of an environment variable could go unlogged, logs an enumeration of the entire
// environment.
void install_library_hooks(ModuleId module, const std::string& path);

} // namespace td::tracer
