#pragma once

#include "evaluator.hpp"

namespace td::msbuild {

// Serializes `evaluation` for the map, with a digest of the current state of its inputs. If it cannot be
// saved safely, the result contains only the settings checksums of the projects.
std::string serialize_evaluation(const Json& evaluation, const fs::path& root, const BuildOptions& options);

} // namespace td::msbuild
