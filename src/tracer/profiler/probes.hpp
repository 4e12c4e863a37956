#pragma once

#include "modules.hpp"

namespace td::tracer {

// Logs that the first-party `method` is about to be compiled. If probes are enabled, rewrites it to set the
// hit flags of its assembly::ProbeLayout.
void log_compilation(FunctionId function, Definition method, const Module& module);

// Returns false if an inlined copy of the first-party `method` would lack its probes, because it has not been
// compiled yet.
bool can_inline(Definition method, const Module& module);

// These two functions replace log_compilation where tests cannot be repeated without probes. They give
// `method` its probes only while it is being compiled, so that reflection returns the original IL. The
// runtime reads the body after reporting the start of each compilation. No first-party method may then be
// inlined.
void begin_hidden_compilation(FunctionId function, Definition method, const Module& module);
void end_hidden_compilation(Definition method, const Module& module);

} // namespace td::tracer
