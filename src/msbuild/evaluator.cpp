#include "evaluator.hpp"

#include "dotnet_build.hpp"
#include "entry.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/cache_directory.hpp"
#include "td/platform/process.hpp"
#include "test_properties.hpp"

#include <fmt/core.h>

#include <utility>

namespace td::msbuild {

namespace {

// MSBuild's escape sequences can also represent the characters that are special in XML.
std::string escape_for_project_file(const fs::path& path) {
  return escape_for_msbuild(path.string(), "<>&");
}

// Copies a newly compiled evaluator from `directory` to `cache_directory`. Errors are ignored, because a
// cache miss only costs time.
void cache_evaluator(const fs::path& directory, const fs::path& cache_directory) {
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.path().extension() == ".dll") {
      std::error_code error;
      const fs::path partial_file = cache_directory / directory.filename();
      fs::create_directories(cache_directory, error);
      if (fs::copy_file(entry.path(), partial_file, error)) {
        fs::rename(partial_file, cache_directory / entry.path().filename(), error);
      }
    }
  }
}

fs::path to_absolute_path(const fs::path& root, const Json& relative_path) {
  const auto& text = relative_path.get_ref<const std::string&>();
  return text.empty() ? fs::path() : (root / text).lexically_normal();
}

Project to_project(const Json& json, const fs::path& root) {
  Project project{.path = to_absolute_path(root, json.at("path"))};
  for (const Json& target : json.at("targets")) {
    const Json& version = target.at("declaredVersion");
    project.targets.push_back(
        {.project = project.path,
         .framework = target.at("framework"),
         .assembly = to_absolute_path(root, target.at("assembly")),
         .is_test = target.at("isTest"),
         .properties = target.at("properties"),
         .packages = target.at("packages"),
         .declared_version =
             version.is_null() ? std::nullopt : std::optional(hash_bytes(version.get<std::string>())),
         .stamps = target.at("stamps"),
         .embedded_resources = target.at("embeddedResources"),
         .copied_files = target.at("copiedFiles")});
  }
  for (const Json& reference : json.at("references")) {
    project.references.push_back(to_absolute_path(root, reference));
  }
  json.at("sources").get_to(project.sources);
  json.at("buildFiles").get_to(project.build_files);
  json.at("copied").get_to(project.copied);
  json.at("globs").get_to(project.globs);
  json.at("hasCustomTargets").get_to(project.has_custom_targets);
  json.at("hasWritingTargets").get_to(project.has_writing_targets);
  json.at("hasUntrackedInputs").get_to(project.has_untracked_inputs);
  json.at("settingsChecksum").get_to(project.settings_checksum);
  json.at("productDirectories").get_to(project.product_directories);
  json.at("inEntry").get_to(project.in_entry);
  json.at("builtByCommand").get_to(project.built_by_command);
  return project;
}

} // namespace

Hash compute_evaluator_version() {
  const std::set<fs::path> files(fs::directory_iterator(get_support_file("msbuild")),
                                 fs::directory_iterator());
  Hasher hasher;
  for (const fs::path& file : files) {
    hasher.add(read_file(file));
  }
  for (const char* name : k_test_properties) {
    hasher.add(name);
  }
  return hasher.finish();
}

Json run_evaluator(const fs::path& root, const fs::path& entry, BuildOptions options) {
  // The evaluator's project has none of the user's targets.
  std::erase_if(options.arguments,
                [](const std::string& argument) { return argument.starts_with("-target:"); });
  const TemporaryDirectory temporary_directory;
  const fs::path& directory = temporary_directory.get_path();
  // A cached evaluator saves about two seconds.
  const fs::path cache_directory = platform::find_cache_directory().value_or(directory / "cache");
  const fs::path driver_project = directory / "evaluate.proj";
  write_file(
      driver_project,
      fmt::format(R"(<Project DefaultTargets="Build">
  <PropertyGroup>
    <TdEntry>{}</TdEntry>
    <TdDirectory>{}</TdDirectory>
    <TdCache>{}</TdCache>
    <TdEvaluatorVersion>evaluator-{}</TdEvaluatorVersion>
  </PropertyGroup>
  <Import Project="{}" />
</Project>)",
                  escape_for_project_file(get_logical_entry(entry, options, !options.uses_testing_platform)),
                  escape_for_project_file(directory), escape_for_project_file(cache_directory),
                  to_hex(compute_evaluator_version()),
                  escape_for_project_file(get_support_file("msbuild/evaluate.targets"))));
  const Json request{{"root", root},
                     {"directory", fs::canonical(options.directory)},
                     {"entry", entry},
                     {"framework", std::exchange(options.framework, "")},
                     {"usesTestingPlatform", options.uses_testing_platform},
                     {"properties", k_test_properties}};
  write_file(directory / "request.json", request.dump(-1, ' ', false, Json::error_handler_t::replace));
  forward_response_file(entry, directory);
  run_dotnet_build(driver_project, options, fmt::format("cannot load {}", entry.filename().string()));
  cache_evaluator(directory, cache_directory);
  return Json::parse(read_file(directory / "answer.json"));
}

Workspace to_workspace(const Json& evaluation, const fs::path& root) {
  Workspace workspace{.root = root, .entry = to_absolute_path(root, evaluation.at("entry"))};
  workspace.solution = to_absolute_path(root, evaluation.at("solution"));
  evaluation.at("fallbackReason").get_to(workspace.fallback_reason);
  for (const Json& project : evaluation.at("projects")) {
    workspace.projects.push_back(to_project(project, root));
  }
  return workspace;
}

} // namespace td::msbuild
