#pragma once

#include "td/base/files.hpp"
#include "td/base/hash.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// In this header, every fs::path is absolute unless stated otherwise, and every path in a std::string is
// relative to the repository root.
namespace td::msbuild {

// The build options on the user's `dotnet test` command line.
struct BuildOptions {
  fs::path directory; // The command's working directory.
  // The solution, project or directory argument, which may be relative. If empty, `directory` is searched.
  fs::path entry;
  std::string configuration;                      // Empty for the default.
  std::string framework;                          // The value of -f, or empty for all target frameworks.
  std::map<std::string, std::string> properties;  // Global properties, from -p and equivalent options.
  std::vector<std::string> arguments;             // Other options for `dotnet build`, such as --no-restore.
  std::map<std::string, std::string> environment; // Additional environment variables for MSBuild.
  bool uses_testing_platform = false;             // True if the test runner is Microsoft.Testing.Platform.
};

// A project, evaluated for one target framework.
struct Target {
  fs::path project;
  std::string framework; // The TargetFramework property, such as "net11.0".
  fs::path assembly;     // The TargetPath property.
  bool is_test = false;  // True if the user's command runs this target.
  std::map<std::string, std::string> properties;
  std::set<std::string> packages; // The PackageReference ids, in lower case.
  // A hash of the version as the repository's files declare it, excluding parts derived from the commit or
  // the build. It is nullopt if the version attributes are in source code, where compiled and declared values
  // agree.
  std::optional<Hash> declared_version;
  // Maps the key of each AssemblyMetadata item that contains the build time to a digest of its expression.
  std::map<std::string, std::string> stamps;
  std::set<std::string> embedded_resources;
  // Pairs of a source path and its destination, which is relative to the output directory.
  std::vector<std::pair<std::string, std::string>> copied_files;

  // Returns the value of the property `name`, or an empty string if it is unset.
  std::string get_property(const std::string& name) const;
};

// A project. Its file sets are the union over all target frameworks.
struct Project {
  fs::path path;
  std::vector<Target> targets;
  std::vector<fs::path> references;  // The projects that must be built before this one.
  std::set<std::string> sources;     // Compiled files, embedded resources and source generator inputs.
  std::set<std::string> build_files; // The project file and its imports.
  std::set<std::string> copied;      // The files that are copied to the output directory.
  std::set<std::string> product_directories; // The bin, obj, publish and package directories.
  // True if the build runs targets or file property functions from the repository, which may read any file.
  bool has_custom_targets = false;
  bool has_writing_targets = false; // True if one of those targets runs a task that may write any file.
  // True if the build output can change although no file in the repository does: the project has an unpinned
  // package version, an input outside the repository, or settings that differ from those of the recording.
  bool has_untracked_inputs = false;
  std::string settings_checksum; // Covers the compiler settings, package versions and file lists.
  std::set<std::string> globs;   // The wildcards and file names of the build's input items.
  bool in_entry = false;         // True if the entry lists the project, false if it is only referenced.
  bool built_by_command =
      false; // True if the user's command builds it even if no test project references it.

  // Returns true if a file at the path `file` could be compiled, embedded or copied. Unlike `sources` and
  // `copied`, this covers deleted files and files that are newer than a restored evaluation. It may return a
  // false positive.
  bool can_include_file(const std::string& file) const;
};

// The projects that the user's command covers, and their transitive references.
struct Workspace {
  fs::path root;  // The repository root.
  fs::path entry; // The solution, solution filter or project that the command selects.
  std::vector<Project> projects;
  fs::path solution; // The entry, or the solution that it filters. Empty if the entry is a project.
  // The serialized evaluation for the map, which contains no absolute paths or secrets.
  std::string saved;
  // If not empty, explains why `dotnet test` may run or reject something that `projects` does not describe.
  std::string fallback_reason;
};

// Returns true if the MSBuild `wildcard` could match `path`. It may return a false positive, because "*" also
// matches directory separators.
bool can_match_wildcard(const std::string& wildcard, const std::string& path);

// Locates the solution or project as `dotnet test` does, and evaluates it with MSBuild. Throws Error if
// either step fails.
Workspace evaluate_workspace(const fs::path& root, const BuildOptions& options);

// Deserializes `saved` without starting a process. Returns nullopt if it is corrupt or if an input of the
// evaluation has changed.
std::optional<Workspace> restore_evaluation(std::string_view saved, const fs::path& root,
                                            const BuildOptions& options);

// Sets `has_untracked_inputs` for each project of `workspace` whose `settings_checksum` is not in `saved`.
void flag_changed_settings(Workspace& workspace, std::string_view saved);

// Builds the test projects `projects` and their references, and returns the build output. Throws an Error
// that contains the compiler errors if the build fails.
std::string build_projects(const Workspace& workspace, const BuildOptions& options,
                           const std::vector<fs::path>& projects);

} // namespace td::msbuild
