#pragma once

#include "code_index.hpp"
#include "dependency_collector.hpp"

// The analyses of the first-party IL that one class executed, in addition to DependencyClosure.
namespace td::analysis {

struct ExecutedMethod {
  CodeReference method;
  std::string hit_flags; // One byte per block, set if it ran. Empty if the entire method counts.
};

// Calls `visit` for each instruction in the blocks of `executed` whose hit flag equals `has_run`.
void visit_instructions(const ExecutedMethod& executed, bool has_run,
                        const std::function<void(const assembly::Instruction&)>& visit);

// Adds markers for the shared state that `methods` read and write.
void collect_state_dependencies(const std::vector<ExecutedMethod>& methods, DependencyCollector& collector);

// Returns true if the operand of `instruction` is a method that returns the current time.
bool is_clock_read(const Metadata& metadata, const assembly::Instruction& instruction);

// Adds dependencies on the code that `methods` would have run on another date.
void collect_clock_dependencies(const std::vector<ExecutedMethod>& methods, DependencyCollector& collector);

} // namespace td::analysis
