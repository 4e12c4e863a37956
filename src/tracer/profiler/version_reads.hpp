#pragma once

#include "runtime.hpp"

// Logs the ways in which code can read an assembly's version, other than through its attributes and its file.
namespace td::tracer {

// Logs the versions in the full name of `type`, which names the assemblies of its type arguments. If
// `is_qualified`, the name includes the assembly of `type` too.
void log_versions_in_type_name(ClassId type, bool is_qualified);

// Logs the assembly names in the exception `message`, which the runtime formats without calling any hook.
void log_versions_in_message(std::u16string_view message);

} // namespace td::tracer
