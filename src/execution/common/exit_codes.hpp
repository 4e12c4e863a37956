#pragma once

namespace td::execution {

// The exit codes of a Microsoft.Testing.Platform application. `dotnet test` uses them too in platform mode.
inline constexpr int k_exit_failed_tests = 2;
inline constexpr int k_exit_no_tests = 8;
inline constexpr int k_exit_too_many_failures = 13;

} // namespace td::execution
