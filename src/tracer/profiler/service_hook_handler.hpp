#pragma once

#include "td/trace_log/library_hook_table.hpp"

#include <string>

namespace td::tracer {

// Handles `hook`, which is on Microsoft.Extensions.DependencyInjection, with its text `text`.
//
// The container caches how it constructs a service, and may validate all services in advance. So the log has
// the direct requests and the services that each constructor needs, and the analysis computes the closure.
void handle_service_hook(const trace_log::LibraryHook& hook, const std::string& text);

} // namespace td::tracer
