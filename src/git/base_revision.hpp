#pragma once

// Resolves the revision that changes are compared with, using the variables of GitHub Actions, Azure
// Pipelines and GitLab CI.

#include "backend.hpp"

namespace td::git {

// Returns the target branch of the pull request that is being built, or an empty string if there is none.
std::string get_pull_request_target();

// Returns the id of the commit that `base` refers to. Falls back to the branch of that name on origin, and
// then to the base commit of the pull request at `head`. Throws Error if all of these fail.
std::string resolve_base(const Backend& backend, const std::string& head, const std::string& base);

} // namespace td::git
