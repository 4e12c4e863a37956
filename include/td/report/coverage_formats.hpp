#pragma once

// The file formats of td's own coverage report. Files whose coverage is unknown have no lines in them.

#include "td/base/files.hpp"
#include "td/base/time.hpp"
#include "td/model/line_coverage.hpp"

namespace td::report {

// Returns `suite` as Cobertura XML, with paths relative to `root`. Each line belongs to exactly one class.
std::string render_cobertura(const SuiteCoverage& suite, const fs::path& root, Timestamp time);
std::string render_lcov(const SuiteCoverage& suite);

// Returns true if `path` ends in ".info" or ".lcov".
bool is_lcov_path(const fs::path& path);
// Returns true if the root element of the XML `bytes` is that of Cobertura.
bool is_cobertura(std::string_view bytes);
// Parses a result of render_cobertura. Throws Error for any other `bytes`.
SuiteCoverage read_cobertura(std::string bytes);

} // namespace td::report
