#pragma once

#include "td/fingerprint/attribute_hasher.hpp"

namespace td::fingerprint {

// Returns the types and methods that one of `frameworks` finds by their attributes and runs around other
// classes, such as setup fixtures, collection definitions and assembly initializers. A new one can affect any
// class.
std::vector<Token> find_framework_hooks(FrameworkTraitsList frameworks, const Metadata& metadata);

// Returns true if one of `frameworks` assigns `property` from a data source.
bool is_injected_property(FrameworkTraitsList frameworks, const Metadata& metadata, Token property);

// Returns true if the source generator of one of `frameworks` emitted `type`. Such code is derived from test
// and hook declarations, which are already dependencies. It also contains line numbers, and registers every
// class in one method.
bool is_framework_generated(FrameworkTraitsList frameworks, const Metadata& metadata, Token type);

// Returns `type` and its base types, up to and including the first that another assembly defines.
std::vector<Token> list_base_types(const Metadata& metadata, Token type);

// Returns true if `matches` accepts any result of list_base_types.
bool has_matching_base_type(const Metadata& metadata, Token type, const std::function<bool(Token)>& matches);

} // namespace td::fingerprint
