#pragma once

#include <cstddef>

namespace td::platform {

// Returns the number of processors as .NET counts them: DOTNET_PROCESSOR_COUNT, else the affinity of this
// process limited by the CPU quota of its container.
std::size_t get_processor_count();

// Returns the physical memory in bytes, or the limit of this process's container if that is lower.
std::size_t get_memory_size();

} // namespace td::platform
