#pragma once

#include "td/model/test_plan.hpp"
#include "td/suite/current_build.hpp"

namespace td::coverage {

// Returns entries for MapContents::metadata that hold the checksums of all methods in `build`, by which a
// later run identifies the changed ones. Throws Error.
std::map<std::string, std::string> index_methods(const suite::TestSuite& suite, suite::CurrentBuild& build);

// Returns the changed methods in `changed_paths` that no recorded test covers. Returns none if the coverage
// of a module that runs is unknown.
std::vector<fingerprint::SourceMethod> find_uncovered_methods(const suite::TestSuite& suite,
                                                              const MapContents& map, const TestPlan& plan,
                                                              const std::set<std::string>& changed_paths,
                                                              suite::CurrentBuild& build, Logger& logger);

} // namespace td::coverage
