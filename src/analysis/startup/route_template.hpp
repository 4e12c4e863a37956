#pragma once

#include "td/model/startup.hpp"

namespace td::analysis {

// Returns a superset of the paths that the ASP.NET Core route template `text` matches. `substituted_text` is
// the same template, in which parameters may be replaced by the values that they require.
RouteTemplate parse_route_template(std::string_view text, std::string_view substituted_text);

} // namespace td::analysis
