#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace td {

using Hash = std::uint64_t;

// Returns the 64-bit XXH3 hash of `bytes`.
Hash hash_bytes(std::string_view bytes);
std::string to_hex(Hash hash);

// Hashes a sequence of values. Each string is prefixed with its length, so ("ab", "c") differs from ("a",
// "bc").
class Hasher {
public:
  Hasher& add(std::uint64_t number) {
    m_buffer.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }

  Hasher& add(std::string_view text) {
    add(text.size());
    m_buffer.append(text);
    return *this;
  }

  Hash finish() const { return hash_bytes(m_buffer); }

private:
  std::string m_buffer;
};

} // namespace td
