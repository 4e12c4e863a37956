#pragma once

#include "code_index.hpp"
#include "td/analysis/shared_state.hpp"

namespace td::analysis {

inline Dependency make_marker(DependencyKind kind, const StateWrite& state,
                              const StateWriteDetail& detail = {}) {
  return {.kind = kind, .key = state.state, .name = state.name, .detail = detail.encode()};
}

// Returns the signature of the field that `field` defines or references.
Bytes get_field_signature(CodeReference field);

// Finds the shared state that methods read and write, by following references from static fields through each
// method's data flow.
class StateAnalyzer {
public:
  StateAnalyzer(AssemblyCache& cache, const fs::path& test_assembly) : m_index(cache, test_assembly) {}

  CodeIndex& get_index() { return m_index; }

  // Returns the first-party state that `instruction`, in `assembly`, loads.
  std::optional<StateWrite> find_loaded_state(AssemblyFingerprint* assembly,
                                              const assembly::Instruction& instruction);
  // Returns what `method` writes itself, or by passing a reference to a callee.
  const std::set<StateWrite>& find_direct_writes(CodeReference method);
  // Returns the direct writes of `method` and of its callees, up to a fixed call depth.
  const std::set<StateWrite>& find_writes(CodeReference method);

  // Returns the methods whose results decide what `method` stores, or whether it does, each with that state.
  std::set<std::pair<CodeReference, StateWrite>> find_value_sources(CodeReference method);

private:
  // A label is the key of a state, or stands for an argument of the method.
  using Labels = std::set<Hash>;

  static constexpr int k_reference_depth = 3; // The number of calls through which a reference is followed.

  struct Summary {
    int depth = -1; // The call depth to which callees were followed.
    Labels returned;
    std::map<Hash, bool> written; // The value is true for a cache update.
    // The state that the method or a direct callee stores to, except by cache updates.
    Labels stored;
    // The callees whose results flow into those stores or into a branch.
    std::set<CodeReference> value_sources;
  };
  class MethodAnalysis;

  // Returns true if `label` stands for an argument and not for a state.
  static bool is_argument_label(Hash label);

  const Summary& get_summary(CodeReference method, int depth);
  Hash register_state(const StateWrite& state);
  std::optional<StateWrite> find_static_field_state(CodeReference field);
  const std::set<Hash>& get_shared_fixtures();

  CodeIndex m_index;
  std::map<CodeReference, Summary> m_summaries;
  std::map<CodeReference, std::set<StateWrite>> m_direct_writes;
  std::map<CodeReference, std::set<StateWrite>> m_writes;
  std::map<Hash, StateWrite> m_states;
  std::optional<std::set<Hash>> m_shared_fixtures;
};

// Returns the analyzer of the test assembly of `build`. Its results are kept for all traces of that assembly.
StateAnalyzer& get_state_analyzer(BuildOutput& build);

} // namespace td::analysis
