#pragma once

#include "change_attributor.hpp"

namespace td::planning {

// Returns a warning if classes of `plan` run only because of changes that are on the base, so that a newer
// recording would skip them.
std::optional<std::string> check_map_age(const TestPlan& plan, ChangeAttributor& attributor);

} // namespace td::planning
