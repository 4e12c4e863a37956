#pragma once

#include "coverage_filter.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"

namespace td::coverage {

// Returns, by row, whether each method of `owner` belongs in a report under `filter`. The lambdas, local
// functions and state machines of an excluded method are excluded too.
std::vector<bool> find_included_methods(fingerprint::AssemblyFingerprint& owner,
                                        const CoverageFilter& filter);

} // namespace td::coverage
