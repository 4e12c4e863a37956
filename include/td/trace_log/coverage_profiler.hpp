#pragma once

#include <cstdint>

namespace td::trace_log {

// If CORECLR_PROFILER is this id, the tracer only inserts probes, and logs only modules and hit flags. It
// then needs no LD_PRELOAD.
constexpr const char* k_coverage_profiler_id = "{7D0C9F53-41B6-4E0A-9A3D-5E7D64D1C2A8}";
constexpr std::uint32_t k_coverage_profiler_id_prefix = 0x7D0C9F53;

} // namespace td::trace_log
