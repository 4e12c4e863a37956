#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace td::tracer {

// Returns the tokens of the methods that a test framework generated into the test application at `path` to
// start it. Most of a host's startup follows the first of them, so they do not wait at the start barrier.
// Returns an empty set if the file cannot be read.
std::set<std::uint32_t> find_startup_methods(const std::string& path);

} // namespace td::tracer
