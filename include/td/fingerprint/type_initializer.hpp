#pragma once

#include "td/fingerprint/token_hasher.hpp"

namespace td::fingerprint {

// The code of a type initializer, split into its pure field initializers and the rest.
//
// A pure initializer stores a constant, an array of constants, a lock object or an empty collection in a
// static field of its own type. It cannot throw and runs no first-party code, so only code that reads the
// field can observe it.
struct TypeInitializer {
  Hash impure_hash = 0;
  // By field name. Each hash also covers the position of the initializer in the rest of the code.
  std::map<std::string_view, Hash> pure_hashes;
};

// Splits the initializer of `type`. Returns std::nullopt if there is none, or if it has branches or exception
// handlers. Throws Error if its IL is malformed.
std::optional<TypeInitializer> split_type_initializer(const assembly::Image& image, TokenHasher& tokens,
                                                      Token type);

} // namespace td::fingerprint
