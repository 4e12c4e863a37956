#pragma once

#include "td/report/model.hpp"

#include <string>

namespace td::report {

// Returns `run` as a self-contained HTML page, which loads no other resource.
std::string render_html(const Run& run);

} // namespace td::report
