#pragma once

#include "td/report/coverage.hpp"
#include "td/report/model.hpp"

#include <string>
#include <vector>

namespace td::report {

// Returns the job summary of `run`. Lists and text are truncated, because GitHub discards a summary that
// exceeds 1 MiB.
std::string render_markdown(const Run& run, const std::vector<Coverage>& coverage);

} // namespace td::report
