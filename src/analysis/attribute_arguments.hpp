#pragma once

#include "td/assembly/cursor.hpp"

#include <optional>
#include <variant>
#include <vector>

namespace td::analysis {

// A field or property that a custom attribute sets.
struct NamedArgument {
  assembly::Bytes name;
  // `std::monostate` for a null string, and for a value of any type but `bool` and `string`.
  std::variant<std::monostate, bool, assembly::Bytes> value;
};

// Decodes the named arguments of the custom attribute blob `value` (ECMA-335 II.23.3), in order. The results
// point into `value`. Returns nullopt if either blob is malformed, or if an argument is an enum or of a
// generic parameter's type, whose size the blobs do not give.
std::optional<std::vector<NamedArgument>> decode_named_arguments(assembly::Bytes constructor_signature,
                                                                 assembly::Bytes value);

} // namespace td::analysis
