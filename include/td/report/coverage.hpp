#pragma once

// Reads the coverage files that the user's data collector wrote during the run.

#include "td/base/files.hpp"
#include "td/model/line_coverage.hpp"

#include <string>

namespace td::report {

struct Coverage {
  std::string source; // The module or file that produced the figures.
  CoverageRatio lines;
  CoverageRatio branches;
};

// Returns true if the file name of `path` matches *.coverage, *.cobertura.xml or *.opencover.xml.
bool is_coverage_file(const fs::path& path);

// Returns the totals in `bytes`, labeled `source`. Throws Error unless `bytes` is Cobertura or OpenCover XML.
Coverage read_coverage(std::string bytes, std::string source);

} // namespace td::report
