#include "entry.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::msbuild {

namespace {

bool is_solution(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".sln" || extension == ".slnx" || extension == ".slnf";
}

// Applies MSBuild's rule: `directory` must contain one solution, one project, or one of each with the same
// name. A solution filter is used only if there is nothing else, and a .proj file takes precedence over one
// project of another type.
fs::path find_entry_in_directory(const fs::path& directory) {
  std::vector<fs::path> candidates;
  std::vector<fs::path> filters;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const std::string extension = entry.path().extension().string();
    if (!entry.is_directory() && (is_solution(entry.path()) || extension.ends_with("proj"))) {
      (extension == ".slnf" ? filters : candidates).push_back(entry.path());
    }
  }
  if (candidates.empty()) {
    candidates = filters;
  }
  if (candidates.empty()) {
    throw Error(
        fmt::format("there is no solution or project in {}; specify one after --", directory.string()));
  }
  if (candidates.size() == 2) {
    const fs::path& first = candidates[0];
    const fs::path& second = candidates[1];
    if (first.stem() == second.stem() && is_solution(first) != is_solution(second)) {
      return is_solution(first) ? first : second;
    }
    if (std::ranges::none_of(candidates, is_solution) &&
        (first.extension() == ".proj") != (second.extension() == ".proj")) {
      return first.extension() == ".proj" ? first : second;
    }
  }
  if (candidates.size() > 1) {
    std::vector<std::string> names;
    std::ranges::transform(candidates, std::back_inserter(names),
                           [](const fs::path& path) { return path.filename().string(); });
    std::ranges::sort(names);
    throw Error(fmt::format("{} contains several solutions or projects ({}); specify one after --",
                            directory.string(), join(names, ", ")));
  }
  return candidates.front();
}

} // namespace

fs::path find_entry(const BuildOptions& options) {
  const fs::path argument = fs::absolute(options.directory / options.entry);
  if (!fs::exists(argument)) {
    throw Error(fmt::format("the solution or project {} does not exist", argument.string()));
  }
  // MSBuild builds a symbolic link to a project in the directory of the link.
  return fs::is_directory(argument) ? find_entry_in_directory(fs::canonical(argument))
                                    : fs::canonical(argument.parent_path()) / argument.filename();
}

fs::path get_logical_entry(const fs::path& entry, const BuildOptions& options, bool follows_pwd) {
  const fs::path argument = fs::absolute(options.directory / options.entry);
  fs::path logical = fs::is_directory(argument) ? argument / entry.filename() : argument;
  const fs::path pwd = platform::get_variable("PWD").value_or("");
  std::error_code error;
  if (follows_pwd && pwd.is_absolute()) {
    if (const std::optional<std::string> relative = get_relative_path(fs::canonical(pwd, error), logical)) {
      logical = pwd / *relative;
    }
  }
  logical = logical.lexically_normal();
  return fs::equivalent(logical, entry, error) ? logical : entry;
}

} // namespace td::msbuild
