#include "td/msbuild/workspace.hpp"

#include "td/base/glob.hpp"
#include "td/base/text.hpp"

#include <algorithm>

namespace td::msbuild {

std::string Target::get_property(const std::string& name) const {
  const auto found = properties.find(name);
  return found == properties.end() ? "" : found->second;
}

bool Project::can_include_file(const std::string& file) const {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return can_match_wildcard(glob, file); });
}

bool can_match_wildcard(const std::string& wildcard, const std::string& path) {
  // In MSBuild, "**/" also matches no directory, and "*.*" also matches a name without an extension.
  return matches_glob(replace_all(replace_all(wildcard, "**/", "*"), "*.*", "*"), path,
                      {.ignores_case = true});
}

} // namespace td::msbuild
