#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace td::assembly {

using Bytes = std::string_view;

// Throws the Error with which all readers in this module report malformed input. `reason` is part of its
// message.
[[noreturn]] void throw_malformed(const char* reason);

// Returns `size` bytes of `bytes`, starting at `offset`. Throws Error if the range is out of bounds.
inline Bytes slice_bytes(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw_malformed("data runs past its end");
  }
  return {bytes.data() + offset, size};
}

inline Bytes slice_bytes(Bytes bytes, std::uint64_t offset) {
  return slice_bytes(bytes, offset, bytes.size() - offset);
}

// Reads little-endian values sequentially. A read past the end throws Error.
class Cursor {
public:
  explicit Cursor(Bytes bytes, std::uint64_t offset = 0) : m_remaining(slice_bytes(bytes, offset)) {}

  bool is_at_end() const { return m_remaining.empty(); }
  Bytes get_remaining() const { return m_remaining; }

  Bytes read_bytes(std::uint64_t size) {
    const Bytes bytes = slice_bytes(m_remaining, 0, size);
    m_remaining.remove_prefix(size);
    return bytes;
  }

  template <typename Number>
  Number read() {
    Number number{};
    const Bytes bytes = read_bytes(sizeof number);
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }

  std::uint8_t read_u8() { return read<std::uint8_t>(); }
  std::uint16_t read_u16() { return read<std::uint16_t>(); }
  std::uint32_t read_u32() { return read<std::uint32_t>(); }

  // Reads a compressed unsigned integer of one, two or four big-endian bytes (ECMA-335 II.23.2).
  std::uint32_t read_compressed();

  // Reads a compressed length, and returns that number of following bytes.
  Bytes read_blob() { return read_bytes(read_compressed()); }
  Bytes read_c_string();

private:
  Bytes m_remaining;
};

template <typename Number>
void append_bytes(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

} // namespace td::assembly
