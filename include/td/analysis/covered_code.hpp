#pragma once

// The exact coverage in a trace log, and its form in the map.

#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/build_output.hpp"
#include "td/trace_log/log_reader.hpp"

namespace td::analysis {

// The flags of the assembly::ProbeLayout of each method that was entered.
using MethodFlags = std::map<assembly::Token, std::string>;

struct AssemblyFlags {
  MethodFlags methods;
  // True if the host ran other IL than the file has, as after a coverage tool has rewritten it.
  bool is_rewritten = false;
};

// Returns the flags in `entries` of the modules in `assemblies`, whose keys are module numbers. The flags of
// all processes that loaded an assembly are combined.
std::map<fingerprint::AssemblyFingerprint*, AssemblyFlags>
read_hit_flags(const std::vector<trace_log::LogEntry>& entries,
               const std::map<std::uint32_t, fingerprint::AssemblyFingerprint*>& assemblies);

// Sets each flag in `total` that is set in `flags`, and extends `total` if it is shorter.
void merge_flags(std::string& total, std::string_view flags);

// An element of the detail of DependencyKind::covered_code.
struct CoveredMethod {
  Hash key = 0;
  std::uint32_t short_checksum = 0; // The low half of the checksum of DependencyKind::method.
  std::string encoded_flags;        // The result of ProbeLayout::encode_flags.

  auto operator<=>(const CoveredMethod&) const = default;
};

std::string encode_covered_methods(const std::vector<CoveredMethod>& methods);
// Throws Error if `detail` is truncated.
std::vector<CoveredMethod> decode_covered_methods(std::string_view detail);

// Returns the value for CoveredMethod::short_checksum of `method` in `assembly`.
std::uint32_t compute_short_checksum(fingerprint::AssemblyFingerprint& assembly, assembly::Token method);

// Returns the DependencyKind::covered_code markers for `entries`: one for each type with a method that ran,
// outside the test assembly, and one without a path. Returns none if the host had no probes.
std::vector<Dependency> make_coverage_markers(fingerprint::BuildOutput& build,
                                              const std::vector<trace_log::LogEntry>& entries);

// Returns true if `dependency` is the marker that shows that a trace has its coverage.
inline bool is_coverage_proof(const Dependency& dependency) {
  return dependency.kind == DependencyKind::covered_code && dependency.path.empty();
}

// Adds the coverage markers in `source` to the sorted `destination`.
void copy_coverage_markers(const std::vector<Dependency>& source, std::vector<Dependency>& destination);

} // namespace td::analysis
