#pragma once

#include "td/commands/options.hpp"
#include "td/commands/terminal.hpp"

// One driver for each command of td. They throw Error if td itself cannot continue.
namespace td::commands {

enum class ExitStatus : std::uint8_t { passed, failed, coverage_gate_failed };

ExitStatus run_test_command(const Options& options, Terminal& terminal);
ExitStatus run_record_command(const Options& options, Terminal& terminal);
// Returns only by throwing Interrupted, or Error if the repository is unreadable.
void run_watch_command(const Options& options, Terminal& terminal);
ExitStatus run_coverage_command(const Options& options, Terminal& terminal);
void run_affected_command(const Options& options, bool as_json, Terminal& terminal);
// `subject` is a test class, or a file of the repository.
void run_why_command(const Options& options, const std::string& subject, Terminal& terminal);
ExitStatus run_report_command(const Options& options, const std::vector<fs::path>& files, Terminal& terminal);
// Throws Error if it finds a problem.
void run_doctor_command(const Options& options, Terminal& terminal);
void run_map_info_command(const Options& options, Terminal& terminal);
void run_map_merge_command(const Options& options, const std::vector<fs::path>& others, Terminal& terminal);

} // namespace td::commands
