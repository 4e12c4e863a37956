#pragma once

#include "td/trace_log/log_format.hpp"
#include "td/trace_log/log_settings.hpp"

#include <string>
#include <string_view>

// Writes the trace log. None of these functions allocates or locks, so they may run between vfork and exec.
namespace td::tracer {

using trace_log::Event;
using trace_log::ModuleRole;
using trace_log::Origin;
using trace_log::Record;

// Returns true if this process belongs to a traced test. If not, the other functions must not be called.
bool is_tracing();

// Appends `record` and `text`, and sets Record::size. Returns the address of the text in the log, or null if
// the log is full.
char* append_record(Record record, std::string_view text = {});

std::uint32_t allocate_module_number();
bool are_probes_enabled();
trace_log::SettingsView get_settings();
std::uint32_t get_process_id();

// Maps the file `path` until the process exits, without logging the read. Returns an empty view if it cannot
// be read.
std::string_view map_file_permanently(const std::string& path);

// Blocks until td lets this host run the user's code.
void wait_at_start_barrier();

} // namespace td::tracer
