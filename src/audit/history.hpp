#pragma once

#include "results.hpp"
#include "scratch_repository.hpp"
#include "td/audit/audit.hpp"

namespace td::audit {

// Selects tests for each of the last `options.commit_count` commits that change code, with a map recorded at
// an earlier commit. After an interrupt, returns the results so far. Throws Error if there is no such commit.
std::vector<ReplayResult> replay_history(const ScratchRepository& repository, const Options& options,
                                         commands::Terminal& terminal);

} // namespace td::audit
