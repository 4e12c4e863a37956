#pragma once

// Disables the user's coverage tools for a run in which td measures coverage. Coverlet rewrites the
// assemblies that td's probes refer to, and Microsoft's collector needs the runtime's only profiler slot.

#include "td/test_config/arguments.hpp"
#include "td/test_config/platform_options.hpp"

#include <optional>
#include <string>

namespace td::execution {

// Removes the coverage collectors and their settings from `arguments`, and disables coverlet.msbuild.
void remove_coverage_arguments(test_config::TestArguments& arguments);

// Removes the options of coverlet.MTP and of Microsoft's coverage extension from `options`.
void remove_coverage_options(test_config::PlatformOptions& options);

// Returns the run settings `xml` with their coverage collectors disabled, or nullopt if they have none.
std::optional<std::string> disable_coverage_collectors(const std::string& xml);

} // namespace td::execution
