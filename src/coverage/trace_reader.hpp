#pragma once

#include "measured_assemblies.hpp"
#include "td/analysis/covered_code.hpp"

#include <unordered_set>

namespace td::coverage {

// The recorded coverage of a method that does not apply to the current version of that method.
using OutdatedMethods = std::set<analysis::CoveredMethod>;

// Returns true if `trace` of `map` has coverage markers.
bool has_coverage(const MapContents& map, const Trace& trace);

// Adds the coverage markers in the traces of one map for one test module to the assemblies.
class TraceReader {
public:
  TraceReader(const MapContents& map, std::size_t module, fingerprint::BuildOutput& output,
              MeasuredAssemblies& assemblies)
      : m_map(map), m_module(module), m_output(output), m_assemblies(assemblies) {}

  // Adds the coverage of `trace`, which must be valid unless `may_be_confirmed` says that a canary ran for
  // it. Returns the part that cannot be added, because the code changed without making the trace stale.
  OutdatedMethods add_trace(const Trace& trace, bool may_be_confirmed);

private:
  const MapContents& m_map;
  std::size_t m_module;
  fingerprint::BuildOutput& m_output;
  MeasuredAssemblies& m_assemblies;
  // The markers that another trace need not add again.
  std::unordered_set<DependencyId> m_completed_markers;
};

} // namespace td::coverage
