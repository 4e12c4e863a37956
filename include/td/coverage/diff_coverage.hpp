#pragma once

#include "td/git/changed_lines.hpp"
#include "td/model/line_coverage.hpp"

namespace td::coverage {

// Returns true if `path` has the extension of a file that a .NET compiler maps code to.
bool is_source_code(const std::string& path);

// Returns the files of `changed_lines` that `suite` has or names as unknown, with the state and the text of
// each changed line and of the lines around it. The text is read from the repository at `root`.
std::vector<DiffFile> compute_diff_coverage(const SuiteCoverage& suite,
                                            const git::ChangedLines& changed_lines, const fs::path& root);

} // namespace td::coverage
