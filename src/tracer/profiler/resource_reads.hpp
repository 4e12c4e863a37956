#pragma once

#include "log_writer.hpp"
#include "runtime.hpp"

#include <string>

// Logs which resources ResourceManager opens, and which of their keys are then read.
namespace td::tracer {

// Logs that the stream of the resource `name` in `module` was requested.
void log_resource_request(ModuleId module, const std::string& name);

// Logs Event::resource_key_read or Event::resource_set_listed for the .resources file whose data section
// starts at `data_offset`.
void log_resource_read(Event event, std::uint32_t data_offset, const std::string& key);

} // namespace td::tracer
