#include "input_digest.hpp"

#include "td/base/repository_path.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"

#include <algorithm>
#include <array>

namespace td::msbuild {

namespace {

// MSBuild and dotnet search for these files in every directory up to the file system root.
constexpr std::array k_inherited_files{"Directory.Build.props", "Directory.Build.targets",
                                       "Directory.Build.rsp", "Directory.Packages.props", "global.json"};

// These options affect how a build is run or logged, but not its evaluation.
const std::set<std::string> k_ignored_options{"bl",          "binarylogger",
                                              "clp",         "disable-build-servers",
                                              "interactive", "m",
                                              "maxcpucount", "no-restore",
                                              "nodereuse",   "nologo",
                                              "nr",          "terminallogger",
                                              "tl",          "v",
                                              "verbosity"};

// Throws Error if `relative_path` is outside `root`.
fs::path resolve_input(const fs::path& root, const Json& relative_path) {
  return RepositoryPath(relative_path.get<std::string>()).to_absolute(root);
}

void hash_file(Hasher& hasher, const fs::path& path) {
  std::error_code ignored;
  hasher.add(fs::is_regular_file(path, ignored) ? hash_bytes(MappedFile(path).get_bytes()) : 0);
}

void hash_wildcard_matches(Hasher& hasher, const fs::path& root, const Json& wildcard) {
  const std::string pattern = resolve_input(root, wildcard).lexically_relative(root).generic_string();
  const fs::path start = root / fs::path(pattern.substr(0, pattern.find_first_of("*?"))).parent_path();
  std::set<std::string> matches;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(start, fs::directory_options::skip_permission_denied, ignored),
       end;
       entry != end; ++entry) {
    const fs::path name = entry->path().filename();
    if (name == ".git" || name == "bin" || name == "obj" || name == "node_modules") {
      entry.disable_recursion_pending();
    } else if (std::string path = *get_relative_path(root, entry->path());
               can_match_wildcard(pattern, path)) {
      matches.insert(std::move(path));
    }
  }
  hasher.add(join({matches.begin(), matches.end()}, "\n"));
}

void hash_sdk_versions(Hasher& hasher) {
  std::set<std::string> versions;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(find_dotnet_root() / "sdk", ignored)) {
    versions.insert(entry.path().filename().string());
  }
  hasher.add(join({versions.begin(), versions.end()}, "\n"));
}

void hash_build_options(Hasher& hasher, const fs::path& root, const BuildOptions& options) {
  hasher.add(fs::canonical(options.directory).lexically_relative(root).generic_string());
  hasher.add(options.configuration).add(options.framework).add(options.uses_testing_platform ? 1 : 0);
  bool is_verbosity_value = false;
  for (const std::string& argument : options.arguments) {
    const std::size_t start = std::min(argument.find_first_not_of("-/"), argument.size());
    const std::string name = to_lower(argument.substr(start, argument.find_first_of(":=") - start));
    if (!is_verbosity_value && (start == 0 || !k_ignored_options.contains(name))) {
      hasher.add(replace_all(argument, root.string(), "\n"));
    }
    is_verbosity_value = argument == "-v" || argument == "--verbosity";
  }
}

} // namespace

std::map<std::string, std::string> get_external_properties(const Json& names, const BuildOptions& options) {
  const auto name_set = names.get<std::set<std::string>>();
  std::map<std::string, std::string> values;
  for (const auto& source : {platform::get_variables(), options.environment, options.properties}) {
    for (const auto& [name, value] : source) {
      if (name_set.contains(to_lower(name))) {
        values[to_lower(name)] = value;
      }
    }
  }
  return values;
}

std::string digest_inputs(const Json& inputs, const fs::path& root, const BuildOptions& options) {
  Hasher hasher;
  hasher.add(compute_evaluator_version());
  hash_sdk_versions(hasher);
  hash_build_options(hasher, root, options);
  for (const auto& [name, value] : get_external_properties(inputs.at("consulted"), options)) {
    // A project can override an environment variable, but not a global property.
    const bool is_global = std::ranges::any_of(options.properties, [&key = name](const auto& property) {
      return equals_ignoring_case(property.first, key);
    });
    hasher.add(name).add(is_global ? 1 : 0).add(replace_all(value, root.string(), "\n"));
  }
  for (const Json& file : inputs.at("read")) {
    hash_file(hasher, resolve_input(root, file));
  }
  for (const Json& path : inputs.at("probed")) {
    std::error_code ignored;
    hasher.add(fs::exists(resolve_input(root, path), ignored) ? 1 : 0);
  }
  for (const Json& wildcard : inputs.at("listed")) {
    hash_wildcard_matches(hasher, root, wildcard);
  }
  for (fs::path directory = root; directory != directory.parent_path();) {
    directory = directory.parent_path();
    for (const char* name : k_inherited_files) {
      if (std::error_code ignored; fs::exists(directory / name, ignored)) {
        hash_file(hasher.add(name), directory / name);
      }
    }
  }
  return to_hex(hasher.finish());
}

} // namespace td::msbuild
