#pragma once

#include "td/fingerprint/checkout.hpp"
#include "td/trace_log/log_settings.hpp"

namespace td::analysis {

// The runtime module that starts child processes, and copies the environment for them.
constexpr std::string_view k_process_launcher_module = "System.Diagnostics.Process.dll";

// Returns the settings under which the tracer writes a log of `test_assembly` that analyze_log can interpret.
trace_log::LogSettings make_log_settings(const fingerprint::Checkout& checkout,
                                         const fs::path& test_assembly);

} // namespace td::analysis
