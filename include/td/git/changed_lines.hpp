#pragma once

#include "td/git/repository.hpp"

#include <cstdint>
#include <functional>
#include <map>

namespace td::git {

// The ascending numbers of the added and modified lines of each file that has any.
using ChangedLines = std::map<std::string, std::vector<std::uint32_t>>;

// Returns the lines of the working tree of `repository` that differ from the merge base of HEAD and `base`,
// in the files whose path `is_included` accepts. A moved file is compared with its original, and white space
// at the end of a line is ignored. Throws an Error that names the cause if they cannot be determined.
ChangedLines find_changed_lines(const Repository& repository, const std::string& base,
                                const std::function<bool(const std::string&)>& is_included);

} // namespace td::git
