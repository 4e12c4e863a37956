#pragma once

// Digests of the parts of the test configuration that affect tests.
//
// A digest lets anyone confirm a guess, so only the presence of a value that looks like a secret is hashed.
// The exception is a value that git tracks, which every reader of the repository already has. A tracked file
// that a CI step has filled with secrets differs from git's version, so only the presence of its new values
// is hashed.

#include "td/base/files.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/test_config/configuration.hpp"

#include <map>
#include <string>

namespace td::test_config {

// Returns a digest of each non-empty part of `configuration`, by the part's name ("filter", "run settings").
// `target` is one of the targets of `project`. The digests do not depend on `root`, the repository's path.
std::map<std::string, std::string> compute_digests(const Configuration& configuration,
                                                   const msbuild::Project& project,
                                                   const msbuild::Target& target, const fs::path& root);

} // namespace td::test_config
