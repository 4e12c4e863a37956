#include "no_build_advisor.hpp"

#include <catch2/catch.hpp>

using namespace td;
using Catch::Contains;

namespace {

// The only project is src/Web, which compiles its .cs files and copies its .json files.
struct AdvisorFixture {
  selection::Pruner pruner{
      {{.is_input =
            [](const std::string& path) { return path.starts_with("src/Web/") && path.ends_with(".cs"); },
        .may_use_path =
            [](const std::string& path) { return path.starts_with("src/Web/") && path.ends_with(".json"); },
        .directory = "src/Web"}},
      {.no_build = {"design"}}};
  planning::NoBuildAdvisor advisor{pruner};

  // Returns the note for `paths`, if the project's trace read repo/data/input.csv.
  std::string get_pruning_note(const std::vector<std::string>& paths) {
    const Dependency file{.kind = DependencyKind::file, .path = "repo/data/input.csv", .checksum = 1};
    advisor.check_pruning(paths, [&](selection::Pruner& candidate) {
      return !candidate.is_affected(paths, 0, std::array{&file});
    });
    return advisor.format_note().value_or("");
  }
};

} // namespace

TEST_CASE_METHOD(AdvisorFixture, "one note has a pattern for each file that prevents pruning") {
  CHECK(
      get_pruning_note({".github/workflows/ci.yml", "README.md", "design/logo.psd", "src/Web/Client/a/b.ts",
                        "src/Web/Client/c.ts", "src/Web/Dockerfile", "src/site/index.ts"}) ==
      "More projects are built, since no project accounts for .github/workflows/ci.yml, "
      "src/Web/Client/a/b.ts, "
      "src/Web/Client/c.ts and 2 other files. If no build, and no server or secret that the tests use, "
      "depends "
      R"(on the matching files, add "noBuild": [".github","src/Web/Client","src/Web/Dockerfile","src/site"] to )"
      "td.json and record again.");
}

TEST_CASE_METHOD(AdvisorFixture, "there is no note if the project is built for another reason too") {
  for (const char* path : {"src/Web/Program.cs", "src/Web/appsettings.json", "src/Web/wwwroot/site.css",
                           "global.json", "td.json", "build/New.props", "data/input.csv"}) {
    INFO(path);
    CHECK(get_pruning_note({"Dockerfile", path}).empty());
  }
}

TEST_CASE_METHOD(AdvisorFixture, "a note names the files for which alone a class runs") {
  const MapContents map{
      .dependencies = {{.kind = DependencyKind::unaccounted_files}, {.kind = DependencyKind::method}}};
  const std::vector<std::string> paths{".vscode/tasks.json", "compose.yml", "src/Web/Program.cs"};
  ModuleSelection selection{.classes = {{.reason = reason::StaleDependency(), .stale_dependencies = {0, 1}}}};
  advisor.check_selection(paths, selection, map);
  CHECK_FALSE(advisor.format_note());
  selection.classes.front().stale_dependencies = {0};
  advisor.check_selection(paths, selection, map);
  CHECK_THAT(advisor.format_note().value_or(""),
             Contains("a secret run, since no project accounts for compose.yml.") &&
                 Contains(R"(["compose.yml"])"));
}
