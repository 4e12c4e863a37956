#pragma once

#include "td/model/trace.hpp"

// Queries on the traces of a map that need no checksums.
namespace td::selection {

// Traces by project and target framework.
using TraceIndex = std::map<std::pair<std::string, std::string>, Traces>;

TraceIndex index_traces(const MapContents& map);

// The traces that one `td record` stored or confirmed for one test module.
struct Recording {
  const Trace* discovery = nullptr; // Null if the module was never recorded.
  Traces traces;
  // Each discovered class has a passing trace. Otherwise the dependencies of some class are unknown.
  bool is_complete = false;
};

// Returns the most recent recording among `traces` under `configuration`. A budgeted run is not one.
Recording find_latest_recording(const Traces& traces, const TestConfiguration& configuration);

// Returns each dependency of `traces` once. The pointers are into `map`.
std::vector<const Dependency*> collect_dependencies(const MapContents& map, const Traces& traces);

} // namespace td::selection
