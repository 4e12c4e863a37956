#pragma once

#include "td/report/model.hpp"

#include <string>

namespace td::report {

// Returns the plan of `run` in the format of schemas/affected.schema.json.
std::string render_plan_json(const Run& run);

} // namespace td::report
