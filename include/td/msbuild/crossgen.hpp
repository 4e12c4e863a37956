#pragma once

#include "td/msbuild/workspace.hpp"

// The ReadyToRun compiler of .NET.
namespace td::msbuild {

// Returns the path of the compiler for `runtime_version`. Restores its package from the NuGet sources of the
// repository at `root`, as `dotnet publish` would. Throws Error on failure.
fs::path restore_crossgen(const fs::path& root, const std::string& runtime_version);

// Compiles `assembly` to the ReadyToRun `image`. The code is unoptimized, as the JIT compiler's first tier
// is, so that no method is inlined. Returns false if `compiler` rejects the assembly.
bool compile_image(const fs::path& compiler, const fs::path& assembly,
                   const std::set<fs::path>& reference_directories, const fs::path& image);

} // namespace td::msbuild
