#pragma once

#include "td/fingerprint/build_output.hpp"
#include "td/model/startup.hpp"
#include "td/trace_log/log_reader.hpp"

#include <set>

namespace td::analysis {

// Describes what a traced test host was asked to run.
struct TraceScope {
  // The CLR names of the classes that it ran. If empty, the host ran test discovery, and every event of the
  // runner counts.
  std::set<std::string> classes;
  // All test classes of the assembly. Discovery touches each of them, which must not make them depend on each
  // other.
  std::set<std::string> discovered;
  bool has_skipped_test = false;
};

struct Observation {
  std::vector<Dependency> dependencies;
  // Why `dependencies` is incomplete, such as "it starts git, which cannot be traced". Empty if it is
  // complete.
  std::string untraceable_reason;
  // An input that is not among `dependencies` and may have decided a skip, such as "it reads the clock".
  // Empty if there is none, or unless TraceScope::has_skipped_test is set.
  std::string unrecorded_input;
  // True if the host read IL through reflection, which probes would have modified.
  bool has_read_il = false;
  // The remaining fields relate the classes of one recording to each other, and are not stored in the map.
  // By absolute path, true if the class created the file.
  std::map<std::string, bool> written_paths;
  // Maps each absolute path to its Dependency::path.
  std::map<std::string, std::string> read_paths;
  // The checksum of DependencyKind::file for the path of each dependency of DependencyKind::keyed_file.
  std::map<std::string, Hash> keyed_file_checksums;
  // The ports and socket paths of the untraced processes that the host connected to.
  std::set<std::string> endpoints;
  // The hit flags of each executed method by its key: one byte per block, set if the block ran. Empty unless
  // there are `endpoints`.
  std::map<Hash, std::string> executed_blocks;
  // Set by analyze_startup if the rules know the startup.
  std::optional<StartupResult> startup;
  // The keys of the executed methods that only register services and routes, or build a model.
  std::set<Hash> registration_methods;
};

// Returns the dependencies on `build` that the log `entries` show for `scope`. Throws std::logic_error if
// Checkout::framework_traits is empty.
Observation analyze_log(fingerprint::BuildOutput& build, const std::vector<trace_log::LogEntry>& entries,
                        const TraceScope& scope);

} // namespace td::analysis
