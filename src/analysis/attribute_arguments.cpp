#include "attribute_arguments.hpp"

#include "td/assembly/signature.hpp"
#include "td/base/error.hpp"

#include <array>

namespace td::analysis {

namespace {

using assembly::Cursor;
using assembly::throw_malformed;
using Value = decltype(NamedArgument::value);
namespace element = assembly::element;

// ECMA-335 II.23.1.16.
constexpr std::uint8_t k_void = 0x01;
constexpr std::uint8_t k_class = 0x12;
constexpr std::uint8_t k_array = 0x1D;
constexpr std::uint8_t k_system_type = 0x50;
constexpr std::uint8_t k_boxed = 0x51;
constexpr std::uint8_t k_field = 0x53;
constexpr std::uint8_t k_property = 0x54;

constexpr std::uint8_t k_has_this = 0x20;
constexpr std::uint16_t k_prolog = 1;
constexpr char k_null_string = '\xFF';
constexpr std::uint32_t k_null_array = 0xFFFF'FFFF;
constexpr int k_max_depth = 32;
// In bytes, for the element types from `boolean` (0x02) to `float64` (0x0D).
constexpr std::array<std::uint8_t, 12> k_primitive_sizes{1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

struct ArgumentType {
  std::uint8_t element_type = 0;
  bool is_array = false;
};

// Reads a FieldOrPropType.
ArgumentType read_argument_type(Cursor& cursor) {
  const std::uint8_t first = cursor.read_u8();
  const ArgumentType type{first == k_array ? cursor.read_u8() : first, first == k_array};
  const bool is_primitive_or_string =
      type.element_type >= element::boolean && type.element_type <= element::string;
  if (!is_primitive_or_string && type.element_type != k_system_type && type.element_type != k_boxed) {
    throw_malformed("a custom attribute argument has a type of unknown size");
  }
  return type;
}

ArgumentType read_parameter_type(Cursor& signature) {
  Cursor lookahead = signature;
  const std::uint8_t first = lookahead.read_u8();
  const std::uint8_t element_type = first == k_array ? lookahead.read_u8() : first;
  if (element_type == k_class) {
    lookahead.read_compressed(); // System.Type is the only class that an attribute's constructor can take.
  } else if (element_type != element::object) {
    return read_argument_type(signature);
  }
  signature = lookahead;
  return {element_type == k_class ? k_system_type : k_boxed, first == k_array};
}

Value read_value(Cursor& cursor, ArgumentType type, int depth) {
  if (depth > k_max_depth) {
    throw_malformed("a custom attribute argument is nested more than 32 levels deep");
  }
  if (type.is_array) {
    const std::uint32_t element_count = cursor.read_u32();
    for (std::uint32_t index = 0; element_count != k_null_array && index < element_count; ++index) {
      read_value(cursor, {type.element_type}, depth + 1);
    }
    return {};
  }
  switch (type.element_type) {
  case element::boolean:
    return cursor.read_u8() != 0;
  case element::string:
  case k_system_type: {
    if (cursor.get_remaining().starts_with(k_null_string)) {
      cursor.read_u8();
      return {};
    }
    const assembly::Bytes text = cursor.read_blob();
    return type.element_type == element::string ? Value(text) : Value();
  }
  case k_boxed:
    return read_value(cursor, read_argument_type(cursor), depth + 1);
  default:
    cursor.read_bytes(k_primitive_sizes[type.element_type - element::boolean]);
    return {};
  }
}

void skip_fixed_arguments(Cursor signature, Cursor& cursor) {
  const std::uint8_t calling_convention = signature.read_u8();
  const std::uint32_t parameter_count = signature.read_compressed();
  if (calling_convention != k_has_this || signature.read_u8() != k_void || cursor.read_u16() != k_prolog) {
    throw_malformed("a custom attribute has an invalid constructor signature or prolog");
  }
  for (std::uint32_t index = 0; index < parameter_count; ++index) {
    read_value(cursor, read_parameter_type(signature), 0);
  }
}

} // namespace

std::optional<std::vector<NamedArgument>> decode_named_arguments(assembly::Bytes constructor_signature,
                                                                 assembly::Bytes value) {
  try {
    Cursor cursor(value);
    skip_fixed_arguments(Cursor(constructor_signature), cursor);
    std::vector<NamedArgument> arguments;
    for (std::uint16_t remaining_count = cursor.read_u16(); remaining_count > 0; --remaining_count) {
      if (const std::uint8_t kind = cursor.read_u8(); kind != k_field && kind != k_property) {
        return std::nullopt;
      }
      const ArgumentType type = read_argument_type(cursor);
      const assembly::Bytes name = cursor.read_blob();
      arguments.push_back({name, read_value(cursor, type, 0)});
    }
    return cursor.is_at_end() ? std::optional(std::move(arguments)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

} // namespace td::analysis
