#pragma once

#include "td/msbuild/workspace.hpp"

namespace td::msbuild {

// Writes a Directory.Build.rsp into `directory` that includes the one that applies to `entry`. MSBuild reads
// the response file nearest to the file that it builds, so a generated file in `directory` needs this.
void forward_response_file(const fs::path& entry, const fs::path& directory);

// Runs `dotnet build` on `file` with `options`, and returns its output. If it fails, throws an Error of
// `failure_message` and MSBuild's errors.
std::string run_dotnet_build(const fs::path& file, const BuildOptions& options,
                             const std::string& failure_message);

} // namespace td::msbuild
