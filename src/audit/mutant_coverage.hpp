#pragma once

#include "mutants.hpp"
#include "td/suite/current_build.hpp"

namespace td::audit {

// Removes the mutants of generated code from `mutants`, and sets Mutant::is_covered and Mutant::source_file
// for the others. `suite` must be built, and `map` must have its latest recording.
void classify_mutants(MutantsByKind& mutants, const suite::TestSuite& suite, const MapContents& map,
                      const std::vector<std::string>& tracked_files);

} // namespace td::audit
