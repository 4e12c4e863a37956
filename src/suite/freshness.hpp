#pragma once

#include "td/suite/test_suite.hpp"

namespace td::suite {

// For --no-build: throws an Error if the output of `modules` was not built from the current sources, build
// files, embedded resources and copied files.
void require_fresh_build(const TestSuite& suite, const std::vector<const TestModule*>& modules,
                         const std::vector<std::string>& changed_paths, Logger& logger);

} // namespace td::suite
