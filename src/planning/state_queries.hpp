#pragma once

#include "td/fingerprint/build_output.hpp"
#include "td/selection/selector.hpp"

namespace td::planning {

// Returns queries that analyze the IL of `output`. Code that cannot be analyzed counts as a write to the
// state that every class reads.
selection::StateWriteQueries make_state_queries(fingerprint::BuildOutput& output);

} // namespace td::planning
