#pragma once

#include "td/report/model.hpp"

#include <string>

namespace td::report {

// Returns JUnit XML for GitLab and Jenkins, with one suite for each module of `run` that has results.
std::string render_junit(const Run& run);

} // namespace td::report
