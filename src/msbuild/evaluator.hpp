#pragma once

// Runs the MSBuild task in evaluator/. An evaluation is the JSON document that it writes, which the class
// Answer in evaluator/EvaluateWorkspace.cs defines.

#include "td/msbuild/workspace.hpp"

#include <nlohmann/json.hpp>

namespace td::msbuild {

using Json = nlohmann::json;

// Returns a hash of the evaluator's source code and of the names of the properties that it reports.
Hash compute_evaluator_version();

// Restores and evaluates `entry`, and returns the evaluation. Throws Error if MSBuild fails.
Json run_evaluator(const fs::path& root, const fs::path& entry, BuildOptions options);

// Converts `evaluation`, whose paths are relative to `root`. Throws Json::exception if it is malformed.
Workspace to_workspace(const Json& evaluation, const fs::path& root);

} // namespace td::msbuild
