#pragma once

#include "results.hpp"
#include "scratch_repository.hpp"
#include "td/audit/audit.hpp"

namespace td::audit {

// Injects mutants into `repository`, and into further copies of the repository that `user_options` names. For
// each, selects tests as `td test` does, and runs all classes to find those that fail. After an interrupt,
// returns the results so far. Throws Error if no mutant of `options.kinds` exists.
std::vector<MutantResult> test_mutants(const ScratchRepository& repository,
                                       const commands::Options& user_options, const Options& options,
                                       commands::Terminal& terminal);

} // namespace td::audit
