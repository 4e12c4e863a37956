#pragma once

#include <cstdio>

namespace td::platform {

// Returns true if `stream` is connected to a terminal that interprets ANSI escape sequences.
bool is_terminal(std::FILE* stream);

} // namespace td::platform
