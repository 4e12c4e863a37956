#include "td/selection/pruner.hpp"

#include <catch2/catch.hpp>

using namespace td;

namespace {

// Project 0 is the test project, and references project 1. Nothing references project 2.
struct Solution {
  std::vector<selection::ProjectView> projects{make_view("Tests", {1}), make_view("Lib", {}),
                                               make_view("Tool", {})};

  static selection::ProjectView make_view(const std::string& name, std::vector<std::size_t> references) {
    return {.references = std::move(references),
            .output_directories = {name + "/bin", name + "/obj"},
            .assembly_names = {name + ".dll"},
            .is_input =
                [name](const std::string& path) {
                  return path == name + "/Code.cs" || path == name + "/P.csproj";
                },
            .may_use_path = [](const std::string&) { return false; },
            .directory = name,
            .build_files = {name + "/P.csproj"}};
  }

  // Returns true if `paths` affect the test project, whose only trace read the file at `location`.
  bool is_affected(const std::vector<std::string>& paths, const std::string& location = "out/Tests.deps.json",
                   Hash checksum = 1) const {
    const Dependency file{.kind = DependencyKind::file, .path = location, .checksum = checksum};
    selection::Pruner pruner(projects, {},
                             [](const std::string& path) { return !path.starts_with("ignored/"); });
    return pruner.is_affected(paths, 0, std::array{&file});
  }
};

} // namespace

TEST_CASE_METHOD(Solution, "hidden build inputs prevent pruning only for the projects that depend on them") {
  projects[2].has_hidden_inputs = [] { return true; };
  CHECK_FALSE(is_affected({"README.md", "Tool/Code.cs"}));
  CHECK(is_affected({}, "repo/Tool/obj/generated.txt"));
  projects[1].has_hidden_inputs = [] { return true; };
  CHECK(is_affected({}));
}

TEST_CASE_METHOD(Solution, "a test that reads a build product depends on the projects that may produce it") {
  for (const char* location : {"repo/Tool/bin/Tool.1.0.0.nupkg", "repo/Tool/obj/generated.txt",
                               "repo/Tool/openapi.json", "repo/ignored/publish/app.json"}) {
    INFO(location);
    CHECK(is_affected({"Tool/Code.cs"}, location));
    CHECK_FALSE(is_affected({"README.md"}, location));
  }
  CHECK_FALSE(is_affected({"Tool/Code.cs"}, "repo/ignored/local.json", k_absent));
  for (const char* location : {"repo/data/input.json", "out/copied.txt", "other/etc/file", "", "x"}) {
    INFO(location);
    CHECK_FALSE(is_affected({"Tool/Code.cs"}, location));
  }
}

TEST_CASE_METHOD(Solution, "a custom target may write any file that a test reads") {
  projects[2].has_writing_targets = true;
  for (const char* location : {"repo/data/input.json", "out/copied.txt", "other/tmp/file"}) {
    INFO(location);
    CHECK(is_affected({"Tool/Code.cs"}, location));
  }
  CHECK(is_affected({"Tool/P.csproj"}, "out/copied.txt", k_absent));
  CHECK_FALSE(is_affected({"Tool/Code.cs"}));
  projects[0].copied_names = {"copied.txt"};
  CHECK_FALSE(is_affected({"Tool/Code.cs"}, "out/copied.txt"));
}

TEST_CASE_METHOD(Solution,
                 "a project is pruned only if every changed path is accounted for and cannot affect it") {
  projects = {make_view("Tests", {1}), make_view("Lib", {2}), make_view("Core", {}), make_view("Other", {}),
              make_view("Plugin", {})};
  projects[1].may_use_path = [](const std::string& path) { return path == "Lib/copied.md"; };
  projects[3].may_use_path = [](const std::string& path) { return path == "Other/copied.md"; };
  selection::Pruner pruner(projects, {.no_build = {"design/", "Lib/copied.md"}});
  const Dependency file{.kind = DependencyKind::file, .path = "repo/notes/read.md"};
  const Dependency directory{.kind = DependencyKind::file, .path = "repo/cases"};
  const Dependency plugin{.kind = DependencyKind::file, .path = "repo/Plugin/bin/Plugin.dll"};
  const std::array dependencies{&file, &directory, &plugin};
  for (const char* path : {"Core/Code.cs", "Plugin/Code.cs", "notes/read.md", "cases/deep/new.md",
                           "Other/copied.md", "Lib/copied.md", "compose.yml"}) {
    INFO(path);
    CHECK(pruner.is_affected({path}, 0, dependencies));
  }
  CHECK_FALSE(pruner.is_affected({"Other/Code.cs", "README.md", "notes/other.md", "design/logo.psd"}, 0,
                                 dependencies));
  CHECK(pruner.add_plugin_projects({0}, dependencies) == std::set<std::size_t>{0, 4});

  // A build may read a tool's settings or documentation, but they set no variable and start no server.
  CHECK(pruner.is_affected({".editorconfig"}, 0, dependencies));
  for (const char* path : {".editorconfig", ".pre-commit-config.yaml", "Lib/.gitignore", ".github/CODEOWNERS",
                           "Other/copied.md"}) {
    CHECK_FALSE(pruner.may_configure_external_process(path));
  }
  CHECK(pruner.may_configure_external_process(".github/workflows/ci.yml"));
}
