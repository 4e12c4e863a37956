#pragma once

#include "td/report/model.hpp"
#include "td/report/plain_text.hpp" // Exports escape_commands.

#include <string>

namespace td::report {

struct Style {
  bool colour = false;
  bool verbose = false;
};

// These functions return complete lines, which escape_commands has already escaped.
std::string render_plan(const Run& run, Style style);
std::string render_summary(const Run& run, Style style);
// Returns the part of render_summary that describes `run.coverage`.
std::string render_coverage_summary(const Run& run, Style style);

// Returns true if a test or a test host of `run` failed, or a shadow run found a miss. Failures that
// --ignore-exit-code covers do not count.
bool has_failed(const Run& run);

} // namespace td::report
