#include "td/base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace td {

Hash hash_bytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string to_hex(Hash hash) {
  return fmt::format("{:016x}", hash);
}

} // namespace td
