#pragma once

#include <cstdint>
#include <random>

namespace td::publish {

// Returns a nondeterministic 64-bit number, for identifiers that must differ between processes.
inline std::uint64_t generate_random_number() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

} // namespace td::publish
