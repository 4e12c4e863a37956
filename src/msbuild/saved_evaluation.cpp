// A saved evaluation consists of a checksum, followed by the evaluation as JSON with a digest of its inputs.
//
// Placeholders replace the repository root, the .NET root, the NuGet package directory, and every value from
// an environment variable or the command line. The machine that restores the evaluation expands them.

#include "saved_evaluation.hpp"

#include "entry.hpp"
#include "input_digest.hpp"
#include "td/base/error.hpp"
#include "td/base/json.hpp"
#include "td/base/repository_path.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"
#include "test_properties.hpp"

#include <algorithm>
#include <array>

namespace td::msbuild {

namespace {

// Encloses the name of a placeholder. MSBuild's files are XML, which cannot contain this character.
constexpr char k_delimiter = '\x01';
constexpr std::size_t k_checksum_size = 16;
constexpr const char* k_settings_key = "settingsChecksums";

// These properties select a build and are not secrets. They get no placeholder, because the SDK changes the
// case of their values in directory names.
const std::set<std::string> k_public_properties{"configuration", "platform", "runtimeidentifier",
                                                "targetframework"};

struct Placeholder {
  std::string name;
  std::string value;
};
using Placeholders = std::vector<Placeholder>;

struct LocalDirectories {
  fs::path root;
  fs::path dotnet = find_dotnet_root();
  fs::path packages = platform::get_variable("NUGET_PACKAGES")
                          .value_or(platform::get_variable("HOME").value_or("") + "/.nuget/packages");
};

Placeholders create_placeholders(const Json& inputs, const LocalDirectories& directories,
                                 const BuildOptions& options) {
  Placeholders placeholders{{"/root", directories.root.string()},
                            {"/dotnet", directories.dotnet.string()},
                            {"/packages", directories.packages.string()}};
  for (const auto& [name, value] : get_external_properties(inputs.at("quoted"), options)) {
    if (!k_public_properties.contains(name)) {
      placeholders.push_back({name, value});
    }
  }
  std::erase_if(placeholders, [](const Placeholder& placeholder) { return placeholder.value.empty(); });
  // The longest value comes first, because one value may contain another.
  std::ranges::stable_sort(placeholders, std::greater(),
                           [](const Placeholder& placeholder) { return placeholder.value.size(); });
  return placeholders;
}

std::string insert_placeholders(std::string_view text, const Placeholders& placeholders) {
  std::string result;
  while (!text.empty()) {
    const auto match = std::ranges::find_if(
        placeholders, [&](const Placeholder& placeholder) { return text.starts_with(placeholder.value); });
    const bool is_literal = match == placeholders.end();
    result += is_literal ? std::string(1, text.front()) : k_delimiter + match->name + k_delimiter;
    text.remove_prefix(is_literal ? 1 : match->value.size());
  }
  return result;
}

std::string expand_placeholders(std::string text, const Placeholders& placeholders) {
  for (const auto& [name, value] : placeholders) {
    if (text.find(k_delimiter) != std::string::npos) {
      text = replace_all(text, k_delimiter + name + k_delimiter, value);
    }
  }
  return text;
}

template <typename Transform>
void transform_strings(Json& json, const Transform& transform) {
  if (json.is_string()) {
    json = transform(json.get_ref<const std::string&>());
  } else if (json.is_structured()) {
    for (Json& child : json) {
      transform_strings(child, transform);
    }
  }
}

// Applies `transform` to every string in `evaluation` that could contain a path or a property value.
template <typename Transform>
void transform_evaluation(Json& evaluation, const Transform& transform) {
  transform_strings(evaluation.at("projects"), transform);
  for (const char* key : {"read", "probed", "listed"}) {
    transform_strings(evaluation.at("inputs").at(key), transform);
  }
}

// Returns true if a token of `text` starts with a slash. "/*/..." is a test filter, not a path.
bool has_absolute_path(const std::string& text) {
  for (std::size_t offset = text.find('/'); offset != std::string::npos;
       offset = text.find('/', offset + 1)) {
    const bool is_token_start =
        offset == 0 || std::string_view(" \t\n\"'=;,").find(text[offset - 1]) != std::string::npos;
    if (is_token_start && text.compare(offset, 2, "/*") != 0) {
      return true;
    }
  }
  return false;
}

// Returns true if `target` runs only its assembly, and refers only to files in `directories` or to values of
// `placeholders`. A map is untrusted, so it must not be able to name any other program or file.
bool is_confined(const Target& target, const LocalDirectories& directories,
                 const Placeholders& placeholders) {
  const fs::path sdk = directories.dotnet / "sdk" / target.get_property("NETCoreSdkVersion");
  const auto is_unset_or_equal = [&](const char* name, const fs::path& expected) {
    const std::string value = target.get_property(name);
    return value.empty() || get_relative_path(expected, value) == ".";
  };
  const auto is_confined_property = [&](const char* name) {
    const std::string value = replace_all(target.get_property(name), "\\", "/");
    return std::ranges::count(placeholders, value, &Placeholder::value) > 0 ||
           std::ranges::all_of(split(value, ';'), [&](const std::string& part) {
             const fs::path path = target.project.parent_path() / part;
             return get_relative_path(directories.root, path) ||
                    get_relative_path(directories.packages, path);
           });
  };
  const std::string command = target.get_property("RunCommand");
  const std::string assembly = target.assembly.string();
  const bool runs_assembly =
      command.empty() || command == assembly || command == fs::path(assembly).replace_extension() ||
      (command == "dotnet" && target.get_property("RunArguments").starts_with("exec \"" + assembly + "\""));
  constexpr std::array k_path_properties{"RunSettingsFilePath", "RunWorkingDirectory",
                                         "VSTestTestAdapterPath", "VSTestSetting"};
  return (assembly.empty() || get_relative_path(directories.root, target.assembly)) &&
         (runs_assembly || !target.is_test) && get_relative_path(directories.dotnet / "sdk", sdk) &&
         is_unset_or_equal("NetCoreRoot", directories.dotnet) &&
         (!target.is_test || is_unset_or_equal("MSBuildToolsPath", sdk)) &&
         is_unset_or_equal("VSTestConsolePath", sdk / "vstest.console.dll") &&
         std::ranges::all_of(k_path_properties, is_confined_property);
}

bool is_confined(const Workspace& workspace, const LocalDirectories& directories,
                 const Placeholders& placeholders) {
  const auto is_in_repository = [&](const fs::path& path) {
    return get_relative_path(directories.root, path).has_value();
  };
  const auto are_in_repository = [](const std::set<std::string>& paths) {
    return std::ranges::all_of(paths, RepositoryPath::is_valid);
  };
  return is_in_repository(workspace.entry) &&
         (workspace.solution.empty() || is_in_repository(workspace.solution)) &&
         std::ranges::all_of(workspace.projects, [&](const Project& project) {
           return is_in_repository(project.path) &&
                  std::ranges::all_of(project.references, is_in_repository) &&
                  are_in_repository(project.sources) && are_in_repository(project.build_files) &&
                  are_in_repository(project.copied) && are_in_repository(project.globs) &&
                  std::ranges::all_of(project.targets, [&](const Target& target) {
                    return are_in_repository(target.embedded_resources) &&
                           is_confined(target, directories, placeholders);
                  });
         });
}

// Returns true if MSBuild may unescape a value of `placeholders`, or a property function may transform it.
// insert_placeholders would then not recognize the value.
bool can_leak_value(const Json& inputs, const Placeholders& placeholders) {
  const auto transformed = inputs.at("transformed").get<std::set<std::string>>();
  return std::ranges::any_of(placeholders, [&](const Placeholder& placeholder) {
    return transformed.contains(placeholder.name) ||
           placeholder.value.find_first_of("%\"\\") != std::string::npos;
  });
}

// Returns the JSON in `saved`, or null if its checksum does not match.
Json parse_saved_evaluation(std::string_view saved) {
  const std::string_view body = saved.substr(std::min(saved.size(), k_checksum_size));
  return saved.substr(0, k_checksum_size) == to_hex(hash_bytes(body)) ? parse_json(body) : Json();
}

std::optional<Workspace> deserialize_evaluation(std::string_view saved, const fs::path& root,
                                                const BuildOptions& options) {
  Json evaluation = parse_saved_evaluation(saved);
  if (!evaluation.contains("digest")) {
    return std::nullopt;
  }
  const LocalDirectories directories{root};
  const Placeholders placeholders = create_placeholders(evaluation.at("inputs"), directories, options);
  transform_evaluation(evaluation,
                       [&](const std::string& text) { return expand_placeholders(text, placeholders); });
  if (evaluation.at("digest") != digest_inputs(evaluation.at("inputs"), root, options)) {
    return std::nullopt;
  }
  Workspace workspace = to_workspace(evaluation, root);
  workspace.saved = saved;
  if (workspace.entry != find_entry(options) || !is_confined(workspace, directories, placeholders)) {
    return std::nullopt;
  }
  return workspace;
}

// Removes the properties that only a test run uses from the other targets. They may name files that a saved
// evaluation cannot, such as a development server, or an SDK that a Docker Compose project does not declare.
Json remove_unused_properties(Json evaluation) {
  for (Json& project : evaluation.at("projects")) {
    for (Json& target : project.at("targets")) {
      for (const std::string_view name : k_test_properties) {
        if (!target.at("isTest").get<bool>() &&
            (name.starts_with("Run") || name.starts_with("VSTest") || name.starts_with("TestingPlatform"))) {
          target.at("properties").erase(std::string(name));
        }
      }
    }
  }
  return evaluation;
}

// Returns `evaluation` with placeholders and a digest, or an empty object if it cannot be saved safely.
Json to_portable_evaluation(const Json& evaluation, const fs::path& root, const BuildOptions& options) {
  const Json& inputs = evaluation.at("inputs");
  const LocalDirectories directories{root};
  const Placeholders placeholders = create_placeholders(inputs, directories, options);
  const Workspace workspace = to_workspace(evaluation, root);
  if (!inputs.at("repeatable").get<bool>() || !workspace.fallback_reason.empty() ||
      can_leak_value(inputs, placeholders) || !is_confined(workspace, directories, placeholders)) {
    return Json::object();
  }
  Json portable = evaluation;
  bool is_machine_specific = false;
  transform_evaluation(portable, [&](const std::string& text) {
    std::string result = insert_placeholders(text, placeholders);
    is_machine_specific = is_machine_specific || has_absolute_path(result);
    return result;
  });
  try {
    portable["digest"] = digest_inputs(inputs, root, options);
  } catch (const Error&) {
    return Json::object(); // An input is outside the repository, or is unreadable.
  }
  return is_machine_specific ? Json::object() : portable;
}

} // namespace

std::string serialize_evaluation(const Json& evaluation, const fs::path& root, const BuildOptions& options) {
  Json portable = to_portable_evaluation(remove_unused_properties(evaluation), root, options);
  for (const Json& project : evaluation.at("projects")) {
    portable[k_settings_key].push_back(project.at("settingsChecksum"));
  }
  const std::string body = portable.dump(-1, ' ', false, Json::error_handler_t::replace);
  return to_hex(hash_bytes(body)) + body;
}

void flag_changed_settings(Workspace& workspace, std::string_view saved) {
  std::set<std::string> checksums;
  try {
    parse_saved_evaluation(saved).at(k_settings_key).get_to(checksums);
  } catch (const Json::exception&) {
    checksums.clear();
  } catch (const Error&) {
    checksums.clear();
  }
  for (Project& project : workspace.projects) {
    project.has_untracked_inputs =
        project.has_untracked_inputs || !checksums.contains(project.settings_checksum);
  }
}

std::optional<Workspace> restore_evaluation(std::string_view saved, const fs::path& root,
                                            const BuildOptions& options) {
  // After any failure the caller evaluates again, which either succeeds or reports the cause.
  try {
    return deserialize_evaluation(saved, root, options);
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

} // namespace td::msbuild
