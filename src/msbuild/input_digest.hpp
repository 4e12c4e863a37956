#pragma once

#include "evaluator.hpp"

namespace td::msbuild {

// Returns the values of the properties in `names` that the command line or an environment variable sets. The
// names are in lower case.
std::map<std::string, std::string> get_external_properties(const Json& names, const BuildOptions& options);

// Returns a digest of the current state of `inputs`, the "inputs" member of an evaluation. Throws Error if
// one of them is outside `root`.
std::string digest_inputs(const Json& inputs, const fs::path& root, const BuildOptions& options);

} // namespace td::msbuild
