#pragma once

#include "td/selection/pruner.hpp"
#include "td/suite/test_suite.hpp"

namespace td::suite {

// Builds `modules`, and the projects whose output their traces in `map` use without a project reference. With
// --no-build, builds nothing and throws Error unless the existing output matches the sources, of which
// `changed_paths` are compared by content.
void build_modules(const TestSuite& suite, const std::vector<const TestModule*>& modules,
                   const MapContents& map, const selection::Pruner& pruner,
                   const std::vector<std::string>& changed_paths, Logger& logger);

void build_all_modules(const TestSuite& suite, const MapContents& map, Logger& logger);

} // namespace td::suite
