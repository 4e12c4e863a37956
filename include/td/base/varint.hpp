#pragma once

// Unsigned LEB128 integers, which .NET calls 7-bit encoded integers.

#include "td/base/error.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace td {

constexpr std::size_t k_max_varint_size = 5;

// Appends `number` to `blob` in base 128, least significant digit first.
inline void append_varint(std::string& blob, std::size_t number) {
  for (; number >= 0x80; number >>= 7) {
    blob += static_cast<char>(number | 0x80);
  }
  blob += static_cast<char>(number);
}

// Removes a varint from the start of `blob` and returns it. Returns nullopt and leaves `blob` unchanged if
// the varint is incomplete or longer than k_max_varint_size.
inline std::optional<std::uint32_t> try_read_varint(std::string_view& blob) {
  std::uint32_t number = 0;
  for (std::size_t index = 0; index < k_max_varint_size && index < blob.size(); ++index) {
    const auto byte = static_cast<std::uint8_t>(blob[index]);
    number |= (byte & 0x7FU) << (7 * index);
    if (byte < 0x80) {
      blob.remove_prefix(index + 1);
      return number;
    }
  }
  return std::nullopt;
}

// Removes a varint from the start of `blob` and returns it. Throws Error if it is malformed.
inline std::uint32_t read_varint(std::string_view& blob) {
  const std::optional<std::uint32_t> number = try_read_varint(blob);
  return number ? *number : throw Error("a varint is truncated or longer than 5 bytes");
}

} // namespace td
