#pragma once

// Locates the .NET installation, and formats the input of MSBuild.

#include "td/msbuild/workspace.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace td::msbuild {

// Returns the dotnet executable in PATH with symbolic links resolved, or nullopt if there is none.
std::optional<fs::path> find_dotnet_executable();

// Returns the installation directory of the dotnet executable in PATH, or an empty path if there is none.
// Returns $DOTNET_ROOT if the executable's directory has no SDKs, as with the wrapper of a version manager.
fs::path find_dotnet_root();

// Returns the installation directory of the SDK that evaluated `target`. Returns an empty path if `target`
// has no MSBuildToolsPath property.
fs::path get_dotnet_root(const Target& target);

// Returns the dotnet executable in get_dotnet_root(target).
fs::path get_dotnet_executable(const Target& target);

// Returns `text` with control characters, MSBuild's special characters and `extra_characters` written as %XX.
std::string escape_for_msbuild(std::string_view text, std::string_view extra_characters = {});

// Returns `text` with each %XX sequence decoded. A percent sign that starts no such sequence is preserved.
std::string unescape_from_msbuild(std::string_view text);

// Returns the argument "-p:NAME=VALUE", quoted so that MSBuild reads `value` as one property value.
std::string format_property_argument(std::string_view name, std::string_view value);

// Returns the Directory.Build.rsp that MSBuild reads when it builds `entry`, or nullopt if there is none.
std::optional<fs::path> find_response_file(const fs::path& entry);

// Writes a solution filter that selects `projects` from `solution` into `output_directory`, and returns its
// path. The paths in `projects` are absolute, or relative to the directory of `solution`. Throws Error if the
// file cannot be written.
fs::path write_solution_filter(const fs::path& solution, const std::vector<fs::path>& projects,
                               const fs::path& output_directory);

} // namespace td::msbuild
