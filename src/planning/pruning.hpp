#pragma once

#include "td/selection/pruner.hpp"
#include "td/selection/recordings.hpp"
#include "td/suite/current_build.hpp"

namespace td::planning {

// Returns true if it is certain, without a build, that all traces of `recording` are valid for `module`.
// `changed_paths` are all that differ from the recording, including changes on the base: those may make a
// class read what the branch changes.
bool is_unaffected(const suite::TestSuite& suite, const suite::TestModule& module, const MapContents& map,
                   const selection::Recording& recording, const std::vector<std::string>& changed_paths,
                   selection::Pruner& pruner, fingerprint::AssemblyCache& cache);

} // namespace td::planning
