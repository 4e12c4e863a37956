#pragma once

#include "mutants.hpp"
#include "scratch_repository.hpp"

namespace td::audit {

// Returns a mutant for each recent bug-fix commit that changed tests and one other source file, and whose
// change to that file can still be reverted. The mutant is that revert.
std::vector<Mutant> find_reverted_fixes(const ScratchRepository& repository, const SolutionLayout& layout);

} // namespace td::audit
