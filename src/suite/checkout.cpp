#include "checkout.hpp"

#include "source_checksums.hpp"
#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/traits.hpp"
#include "td/git/indexed_file.hpp"
#include "td/msbuild/tools.hpp"

#include <algorithm>

namespace td::suite {

namespace {

// A serverless function is a library that a tool runs.
bool is_runnable(const msbuild::Target& target) {
  return to_lower(target.get_property("OutputType")).ends_with("exe") ||
         target.packages.contains("microsoft.net.sdk.functions") ||
         target.packages.contains("amazon.lambda.core");
}

std::vector<std::string> find_secrets(const TestSuite& suite, const platform::Environment& variables) {
  std::vector<std::string> secrets;
  for (const platform::Environment* environment : {&variables, &suite.arguments.environment}) {
    for (const auto& [name, value] : *environment) {
      // A commit id has the form of a token, and paths contain it.
      if (is_secret(name, value) && value != suite.repository.get_head()) {
        secrets.push_back(value);
      }
    }
  }
  return secrets;
}

Hash compute_version_settings(const TestSuite& suite, const platform::Environment& variables) {
  constexpr std::string_view k_version_properties[] = {
      "assemblyversion",      "fileversion",      "includesourcerevisionininformationalversion",
      "informationalversion", "sourcerevisionid", "version",
      "versionprefix",        "versionsuffix"};
  std::map<std::string, std::string> properties = suite.arguments.build.properties;
  properties.insert(suite.arguments.build.environment.begin(), suite.arguments.build.environment.end());
  std::ranges::copy_if(variables, std::inserter(properties, properties.end()), [&](const auto& variable) {
    return std::ranges::count(k_version_properties, to_lower(variable.first)) > 0;
  });
  Hasher hasher;
  for (const auto& [name, value] : properties) {
    hasher.add(to_lower(name)).add(is_secret(name, value) ? "" : fingerprint::get_version_format(value));
  }
  return hasher.finish();
}

std::vector<fs::path> find_tool_directories(const TestSuite& suite) {
  std::set<fs::path> directories{get_support_file("").parent_path(),
                                 TemporaryDirectory().get_path().parent_path()};
  directories.erase(fs::canonical(fs::temp_directory_path()));
  for (const TestModule& module : suite.modules) {
    directories.insert(msbuild::get_dotnet_root(module.tests.target));
  }
  directories.insert(platform::get_variable("DOTNET_ROOT").value_or(""));
  directories.erase("");
  return {directories.begin(), directories.end()};
}

void add_target(const msbuild::Project& project, const msbuild::Target& target,
                fingerprint::Checkout& checkout) {
  const std::string assembly_name = target.assembly.stem().string();
  checkout.assemblies[target.assembly.filename().string()] = target.declared_version;
  // The version of a satellite assembly follows that of its main assembly, whose dependency covers it.
  checkout.assemblies[assembly_name + ".resources.dll"] = Hash{1};
  if (project.path.extension() == ".csproj" &&
      equals_ignoring_case(target.get_property("GenerateDocumentationFile"), "true")) {
    checkout.documentation.insert(assembly_name + ".xml");
  }
  for (const auto& [key, text] : target.stamps) {
    checkout.stamps[{assembly_name, key}] = text;
  }
}

bool is_content_tracked(const TestSuite& suite, const fs::path& file) {
  const fs::path& root = suite.repository.get_root();
  const std::string content = read_file(file);
  const auto is_source = [&](const std::string& copied) {
    return fs::path(copied).filename() == file.filename() &&
           git::read_indexed_file(root, root / copied) == content;
  };
  return git::read_indexed_file(root, file) == content ||
         std::ranges::any_of(suite.workspace.projects, [&](const msbuild::Project& project) {
           return std::ranges::any_of(project.copied, is_source);
         });
}

} // namespace

fingerprint::Checkout make_checkout(const TestSuite& suite, const selection::Rules& rules) {
  fingerprint::Checkout checkout{suite.repository.get_root(), suite.repository.get_head()};
  checkout.framework_traits = frameworks::get_framework_traits();
  checkout.variables = platform::get_variables();
  checkout.secrets = find_secrets(suite, checkout.variables);
  checkout.version_settings = compute_version_settings(suite, checkout.variables);
  checkout.tool_directories = find_tool_directories(suite);
  for (const msbuild::Project& project : suite.workspace.projects) {
    for (const msbuild::Target& target : project.targets) {
      add_target(project, target, checkout);
      if (!is_test_project(project) && is_runnable(target)) {
        checkout.runnable_projects[target.assembly.filename().string()] =
            suite.to_relative_path(project.path);
      }
    }
  }
  checkout.compute_source_checksum =
      [checksums = std::make_shared<SourceChecksums>(suite, rules, checkout)](const Dependency& dependency) {
        return checksums->compute_checksum(dependency);
      };
  checkout.is_content_tracked = [&suite](const fs::path& file) { return is_content_tracked(suite, file); };
  return checkout;
}

} // namespace td::suite
