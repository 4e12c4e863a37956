#include "saved_evaluation.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::msbuild;
using Catch::Contains;

namespace {

constexpr const char* k_evaluation = R"({
  "entry": "A.csproj", "solution": "", "fallbackReason": "",
  "inputs": {"read": ["A.csproj"], "probed": ["Optional.props"], "listed": ["build/*.props"],
             "consulted": ["tdflavor"], "quoted": ["tdflavor"], "transformed": [], "repeatable": true},
  "projects": [{
    "path": "A.csproj", "references": [], "sources": ["A.cs"], "buildFiles": ["A.csproj"], "copied": [],
    "globs": ["**/*.cs"], "productDirectories": ["bin"], "settingsChecksum": "1", "inEntry": true,
    "hasCustomTargets": false, "hasWritingTargets": false, "hasUntrackedInputs": false, "builtByCommand": true,
    "targets": [{
      "framework": "net11.0", "assembly": "bin/A.dll", "isTest": true, "declaredVersion": null, "stamps": {},
      "packages": [], "embeddedResources": [], "copiedFiles": [],
      "properties": {"NETCoreSdkVersion": "11.0.100", "RunCommand": "ROOT/bin/A", "DefineConstants": "vanilla"}
    }]
  }]
})";

struct EvaluationFixture {
  TemporaryDirectory directory;
  fs::path root = directory.get_path() / "repository";
  BuildOptions options{.directory = root, .properties = {{"TdFlavor", "vanilla"}}};
  Json evaluation = Json::parse(replace_all(k_evaluation, "ROOT", root.string()));

  EvaluationFixture() { write_file(root / "A.csproj", "<Project />"); }

  std::string save_evaluation() const { return serialize_evaluation(evaluation, root, options); }
  bool can_restore(std::string_view saved) const {
    return restore_evaluation(saved, root, options).has_value();
  }
};

} // namespace

TEST_CASE_METHOD(EvaluationFixture, "a saved evaluation is portable and omits external values") {
  const std::string saved = save_evaluation();
  CHECK_THAT(saved, !Contains(root.string()) && !Contains("vanilla"));

  options.directory = directory.get_path() / "moved";
  fs::rename(root, options.directory);
  const Target target =
      restore_evaluation(saved, options.directory, options).value().projects.at(0).targets.at(0);
  CHECK(target.assembly == options.directory / "bin/A.dll");
  CHECK(target.get_property("RunCommand") == options.directory / "bin/A");
  CHECK(target.get_property("DefineConstants") == "vanilla");
}

TEST_CASE_METHOD(EvaluationFixture, "a saved evaluation survives unrelated changes") {
  const std::string saved = save_evaluation();
  write_file(root / "B.cs", "");
  options.arguments = {"--no-restore", "-v", "quiet"};
  options.properties["TdUnused"] = "1";
  CHECK(can_restore(saved));
}

TEST_CASE_METHOD(EvaluationFixture, "a change to an input invalidates a saved evaluation") {
  std::string saved = save_evaluation();
  REQUIRE(can_restore(saved));
  SECTION("file") {
    write_file(root / GENERATE("A.csproj", "Optional.props", "build/B.props", "../Directory.Build.props"),
               "");
  }
  SECTION("property") {
    options.properties["TdFlavor"] = "mint";
  }
  SECTION("configuration") {
    options.configuration = "Release";
  }
  SECTION("corruption") {
    saved = replace_all(saved, "net11.0", "net10.0");
  }
  CHECK_FALSE(can_restore(saved));
}

TEST_CASE_METHOD(EvaluationFixture, "an unsafe or unrepeatable evaluation is not saved") {
  Json& project = evaluation["projects"][0];
  SECTION("other program") {
    project["targets"][0]["properties"]["RunCommand"] = "other-program";
  }
  SECTION("source outside the repository") {
    project["sources"].push_back("../B.cs");
  }
  SECTION("transformed value") {
    evaluation["inputs"]["transformed"].push_back("tdflavor");
  }
  SECTION("unrepeatable") {
    evaluation["inputs"]["repeatable"] = false;
  }
  CHECK_THAT(save_evaluation(), Catch::EndsWith(R"({"settingsChecksums":["1"]})"));
}

TEST_CASE_METHOD(EvaluationFixture, "the run properties of a project without tests are not saved") {
  Json& target = evaluation["projects"][0]["targets"][0];
  target["isTest"] = false;
  target["properties"] = {{"OutputType", "DockerCompose"},
                          {"RunArguments", "\"/opt/packages/blazor-devserver.dll\""},
                          {"RunWorkingDirectory", "/srv"},
                          {"VSTestConsolePath", "/opt/dotnet/sdk/11.0.100/vstest.console.dll"}};
  CHECK(
      restore_evaluation(save_evaluation(), root, options).value().projects.at(0).targets.at(0).properties ==
      std::map<std::string, std::string>{{"OutputType", "DockerCompose"}});
}

TEST_CASE_METHOD(EvaluationFixture, "a saved evaluation that names another program is rejected") {
  const auto replace_content = [&](std::string_view from, std::string_view to) {
    const std::string body = replace_all(save_evaluation().substr(16), from, to);
    return to_hex(hash_bytes(body)) + body;
  };
  CHECK(can_restore(replace_content("net11.0", "net10.0")));
  CHECK_FALSE(can_restore(replace_content("/bin/A\"", "/bin/Other\"")));
}

TEST_CASE_METHOD(EvaluationFixture, "flag_changed_settings compares the settings checksums") {
  Workspace workspace = to_workspace(evaluation, root);
  flag_changed_settings(workspace, save_evaluation());
  CHECK_FALSE(workspace.projects.at(0).has_untracked_inputs);
  workspace.projects.at(0).settings_checksum = "2";
  flag_changed_settings(workspace, save_evaluation());
  CHECK(workspace.projects.at(0).has_untracked_inputs);
}
