#pragma once

#include "td/platform/process.hpp"

namespace td::testing {

// Returns the path of the assembly file `name` in the installed .NET runtime.
inline fs::path find_runtime_assembly(const std::string& name) {
  const fs::path dotnet = fs::canonical(platform::find_program("dotnet").value());
  return fs::directory_iterator(dotnet.parent_path() / "shared/Microsoft.NETCore.App")->path() / name;
}

} // namespace td::testing
