#pragma once

#include "dependency_collector.hpp"

namespace td::analysis {

// The passes of analyze_log, in the order of their calls. Each adds the dependencies from one group of events
// in `entries` to `collector`.
void collect_process_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);
void collect_code_dependencies(const std::vector<LogEntry>& entries, const TraceScope& scope,
                               DependencyCollector& collector);
void collect_variable_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);
void collect_file_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);
void collect_resource_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);
void collect_keyed_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);
void collect_connection_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector);

// Returns Observation::unrecorded_input. `collector` must have the results of all passes.
std::string find_unrecorded_input(const std::vector<LogEntry>& entries, const TraceScope& scope,
                                  DependencyCollector& collector);

} // namespace td::analysis
