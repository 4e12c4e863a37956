#pragma once

// The entry is the solution, solution filter or project that the user's command selects.

#include "td/msbuild/workspace.hpp"

namespace td::msbuild {

// Returns the entry that `dotnet test` selects for `options`. Throws Error if it is missing or ambiguous.
fs::path find_entry(const BuildOptions& options);

// Returns the canonical `entry` as the user's command refers to it: through the symbolic links in its
// argument and, if `follows_pwd` is set, those in $PWD.
fs::path get_logical_entry(const fs::path& entry, const BuildOptions& options, bool follows_pwd);

} // namespace td::msbuild
