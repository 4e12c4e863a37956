#include "td/assembly/cursor.hpp"

#include "td/base/error.hpp"

namespace td::assembly {

void throw_malformed(const char* reason) {
  throw Error(std::string("not a valid .NET file: ") + reason);
}

std::uint32_t Cursor::read_compressed() {
  const std::uint32_t first = read_u8();
  if (first < 0x80) {
    return first;
  }
  const bool is_short = first < 0xC0;
  std::uint32_t value = first & (is_short ? 0x3F : 0x1F);
  for (const char byte : read_bytes(is_short ? 1 : 3)) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return value;
}

Bytes Cursor::read_c_string() {
  const Bytes text = read_bytes(m_remaining.find('\0'));
  read_bytes(1);
  return text;
}

} // namespace td::assembly
