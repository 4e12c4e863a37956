#pragma once

#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/test_config/conventions.hpp"

#include <vector>

namespace td::frameworks {

// Returns the adapters of all supported frameworks, in the order of detection.
const std::vector<const FrameworkAdapter*>& get_adapters();

// Returns the adapter for the output directory of `target`, or for its packages if it is not built. If none
// matches, returns an adapter that supports no test runner.
const FrameworkAdapter& detect_framework(const msbuild::Target& target);

// Returns the conventions for a module that uses `adapter`. They include the settings and options of all
// frameworks, because projects with different frameworks can share a run settings file or a command line.
test_config::FrameworkConventions get_conventions(const FrameworkAdapter& adapter);

// Returns true if an option or setting of any framework stops a run under `configuration` at a failure.
bool is_fail_fast(const Configuration& configuration);

} // namespace td::frameworks
