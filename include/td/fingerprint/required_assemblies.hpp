#pragma once

#include "td/fingerprint/token_hasher.hpp"

#include <set>

namespace td::fingerprint {

// Returns a hash of the assemblies that compiling `body` requires, except those that every runtime has, or 0
// if there are none. The JIT loads every type that a method references, with its base types and struct
// fields, even in blocks that do not run. That fails if the assembly of one is not deployed.
Hash hash_required_assemblies(TokenHasher& tokens, const Metadata& metadata,
                              const assembly::MethodBody& body);
// Returns the same hash for the struct fields of `type`, without which `type` does not load.
Hash hash_field_assemblies(TokenHasher& tokens, const Metadata& metadata, Token type);

// These two return the names of the assemblies that the functions above hash.
std::set<std::string_view> find_required_assemblies(const Metadata& metadata,
                                                    const assembly::MethodBody& body);
std::set<std::string_view> find_field_assemblies(const Metadata& metadata, Token type);
// Returns the names of the assemblies that loading `types` requires, except those that every runtime has.
std::set<std::string_view> find_type_assemblies(const Metadata& metadata, std::vector<Token> types);

// Returns true if `type` has a layout that the compiler accepts but the runtime may reject.
bool has_unverified_layout(const Metadata& metadata, Token type);

} // namespace td::fingerprint
