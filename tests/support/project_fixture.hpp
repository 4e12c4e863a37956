#pragma once

#include "td/base/files.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/digests.hpp"
#include "td/test_config/sources.hpp"
#include "td/test_config/summary.hpp"

#include <map>
#include <string>

namespace td::testing {

// A repository with one evaluated test project, which is not built.
struct ProjectFixture {
  TemporaryDirectory directory;
  fs::path root = directory.get_path();
  msbuild::Target target{
      .project = root / "tests/T.csproj",
      .framework = "net10.0",
      .assembly = root / "tests/bin/T.dll",
      .is_test = true,
      .properties = {{"TargetFrameworkIdentifier", ".NETCoreApp"}, {"TargetFrameworkVersion", "v10.0"}},
      .packages = {"nunit"}};

  void use_platform() const {
    write_file(root / "global.json", R"({"test": {"runner": "microsoft.testing.platform"}})");
  }

  void write_settings(const std::string& path, const std::string& configuration,
                      const std::string& rest = "") const {
    write_file(root / path, "<RunSettings><RunConfiguration>" + configuration + "</RunConfiguration>" + rest +
                                "</RunSettings>");
  }

  msbuild::Workspace get_workspace() const {
    return {root,
            root / "All.sln",
            {{.path = target.project, .targets = {target}, .build_files = {"tests/T.csproj"}}}};
  }

  test_config::Configuration get_configuration(const test_config::StringList& arguments = {}) const {
    return test_config::read_configuration(target, test_config::parse_arguments(arguments, root), {});
  }

  std::map<std::string, std::string> get_digests(const test_config::StringList& arguments = {}) const {
    return test_config::compute_digests(get_configuration(arguments), get_workspace().projects.front(),
                                        target, root);
  }

  test_config::StringList get_summary(const test_config::StringList& arguments = {}) const {
    return test_config::summarize_configuration(get_configuration(arguments),
                                                test_config::parse_arguments(arguments, root), root);
  }
};

} // namespace td::testing
