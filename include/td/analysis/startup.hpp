#pragma once

#include "td/analysis/log_analysis.hpp"

namespace td::analysis {

// Adds the markers for an application's startup to `observation`, which is the result of analyze_log for
// `entries`. Adds none unless the rules know each library that took part in the startup.
void analyze_startup(fingerprint::BuildOutput& build, const std::vector<trace_log::LogEntry>& entries,
                     Observation& observation);

// Returns the current checksum of the guard of `input`. `guard_name` is the name of its
// DependencyKind::startup_input marker. Throws Error if an assembly is malformed.
Hash compute_guard_checksum(fingerprint::BuildOutput& build, const Dependency& input,
                            const std::string& guard_name);

} // namespace td::analysis
