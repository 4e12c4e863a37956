#pragma once

#include "code_index.hpp"
#include "td/analysis/shared_state.hpp"

// Infers the effects of third-party code on shared state from the names of its members.
namespace td::analysis {

StateWrite get_environment_state();
StateWrite get_package_state(std::string_view assembly_name);

enum class Mutation : std::uint8_t { none, cache_update, store };

// Returns what a call of `method` does to the object or variable that is its first operand.
Mutation classify_mutation(CodeReference method, bool has_this);

// Returns true if the result of `method` may be a part of its first operand, as an element is.
bool may_return_part_of_operand(std::string_view method_name);

// Returns true if `method_name` tests whether a collection has a key, as a cache does before it adds one.
bool is_lookup(std::string_view method_name);

// Returns the state that a call of the static method `method` sets, if any.
std::optional<StateWrite> find_state_set_by(CodeReference method);

// Returns the state that the static property or field `member` gives access to, if any.
std::optional<StateWrite> find_state_exposed_by(CodeReference member);

// Returns the keys of the fixture types that the classes of the test assembly `tests` share.
std::set<Hash> find_shared_fixtures(AssemblyFingerprint& tests);

} // namespace td::analysis
