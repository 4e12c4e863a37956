#pragma once

#include "td/model/line_coverage.hpp"

#include <nlohmann/json.hpp>

namespace td::report {

// Returns the data from which the HTML page shows `report`.
nlohmann::json serialize_coverage(const CoverageReport& report);

} // namespace td::report
