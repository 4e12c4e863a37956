#pragma once

// Signatures (ECMA-335 II.23.2).

#include "td/assembly/cursor.hpp"
#include "td/assembly/tables.hpp"

#include <vector>

namespace td::assembly {

namespace element {

constexpr std::uint8_t void_type = 0x01;
constexpr std::uint8_t boolean = 0x02;
constexpr std::uint8_t int32 = 0x08;
constexpr std::uint8_t string = 0x0E;
constexpr std::uint8_t pointer = 0x0F;
constexpr std::uint8_t value_type = 0x11;
constexpr std::uint8_t native_int = 0x18;
constexpr std::uint8_t object = 0x1C;
} // namespace element

// A signature, split into its tokens, which depend on row numbers, and its remaining bytes, which do not.
struct Signature {
  std::string skeleton;     // The bytes without the tokens.
  std::vector<Token> types; // The tokens, in order.
};

// Parses `blob` as the signature of a method, field, property, local variable list or generic instantiation.
Signature read_signature(Bytes blob);
// Parses `blob` as the signature of a TypeSpec, which has no calling convention byte.
Signature read_type_signature(Bytes blob);
// Returns the type of each local variable in the LocalVarSig `blob`.
std::vector<Signature> read_local_types(Bytes blob);

// Returns the number of parameters in the method signature `blob`.
std::uint32_t count_parameters(Bytes blob);

} // namespace td::assembly
