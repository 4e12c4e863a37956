#pragma once

#include <string_view>

namespace td::analysis {

// Returns true if the ELF file `bytes` has a system call instruction that may read a file, start a program or
// open a connection, which the tracer's wrappers of the C library would not see. Throws Error if the file is
// malformed.
bool contains_raw_system_call(std::string_view bytes);

} // namespace td::analysis
