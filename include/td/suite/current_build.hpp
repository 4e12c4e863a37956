#pragma once

#include "td/fingerprint/build_output.hpp"
#include "td/selection/rules.hpp"
#include "td/selection/trace_validator.hpp"
#include "td/suite/test_suite.hpp"

namespace td::suite {

// The source of current checksums for all modules of a test suite. Reads each assembly once. Not thread-safe.
class CurrentBuild {
public:
  // `suite` and `map` must outlive this object.
  CurrentBuild(const TestSuite& suite, const MapContents& map, const selection::Rules& rules);

  fingerprint::AssemblyCache& get_cache() { return m_cache; }
  // Returns the output of the module at index `module`, which must be built by now.
  fingerprint::BuildOutput& get_output(std::size_t module);
  // Returns a validator of the traces of `module` against get_output(module).
  selection::TraceValidator make_validator(std::size_t module);
  // Returns what changed about the dependency `id`, which is stale in `module`.
  const fingerprint::Explanation& explain_change(std::size_t module, DependencyId id);

private:
  const TestSuite& m_suite;
  const MapContents& m_map;
  fingerprint::AssemblyCache m_cache;
  std::map<std::size_t, fingerprint::BuildOutput> m_outputs;
  std::map<std::pair<std::size_t, DependencyId>, fingerprint::Explanation> m_explanations;
};

} // namespace td::suite
