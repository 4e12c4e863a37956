#pragma once

#include "td/base/files.hpp"
#include "td/base/hash.hpp"
#include "td/model/dependency.hpp"
#include "td/model/framework_traits.hpp"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td::fingerprint {

// The context of a build. It includes all that differs between two builds of the same sources, which
// checksums must exclude.
struct Checkout {
  fs::path root;
  std::string head; // The id of the checked-out commit.
  // The first-party assemblies, including satellites, by file name. The value is the hash of the version that
  // the repository declares, or std::nullopt if that is the compiled version.
  std::map<std::string, std::optional<Hash>> assemblies;
  // The substitutes for build timestamps, by assembly name and AssemblyMetadata key.
  std::map<std::pair<std::string, std::string>, std::string> stamps;
  // The names of the XML documentation files that the C# compiler writes, which are always well-formed.
  std::set<std::string> documentation;
  // The environment of the td process.
  std::map<std::string, std::string> variables;
  // The values of the secret variables, including those that only test hosts receive.
  std::vector<std::string> secrets;
  // The directories of the SDK and of td. Like the operating system's, their files are not dependencies.
  std::vector<fs::path> tool_directories;
  // The projects that build an executable and contain no tests, by the file name of their assembly.
  std::map<std::string, std::string> runnable_projects;
  // A hash of the formats of the build properties from outside the repository, which may set a version.
  Hash version_settings = 0;
  // Computes the checksum of a dependency in DependencyCategory::repository. Throws Error.
  std::function<Hash(const Dependency&)> compute_source_checksum;
  // Returns true if git tracks the content of a file, either at its path or at that of which it is a copy.
  std::function<bool(const fs::path&)> is_content_tracked;
  // Must be frameworks::get_framework_traits() wherever checksums are computed or a log is analyzed.
  FrameworkTraitsList framework_traits;
};

// Returns true if `name` is a runtime setting that the runtime reads from a copy of the environment, which
// the tracer does not see. Such settings are part of the test configuration.
bool is_runtime_knob(std::string_view name);

// Returns what a parser of `version` depends on: "0.0.0-+" for "1.20.3-beta.1+4f2a".
std::string get_version_format(std::string_view version);

} // namespace td::fingerprint
