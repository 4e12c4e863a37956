// The parts of the CI recipes that need no dotnet: outputs, the map's artifact, and the merge queue.

#include "support/sandbox.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

#include <yaml-cpp/yaml.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Returns the first of `steps` whose `key` contains `text`.
YAML::Node find_step(const YAML::Node& steps, const char* key, const std::string& text) {
  for (const YAML::Node& step : steps) {
    if (step[key] && step[key].Scalar().find(text) != std::string::npos) {
      return step;
    }
  }
  throw std::runtime_error("no step has " + text + " in its " + key);
}

} // namespace

TEST_CASE("the action declares exactly the outputs that td sets") {
  const Sandbox sandbox(Files{{"empty.trx", "<TestRun><Results/></TestRun>"}});
  const fs::path outputs_file = sandbox.get_outside_directory() / "outputs";
  const CommandResult result = sandbox.run_td(
      {"report", "empty.trx"},
      {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", ""}, {"GITHUB_OUTPUT", outputs_file}});
  INFO(result);
  const YAML::Node action = YAML::LoadFile(TD_SOURCE_DIR "/action.yml");
  const std::string step_id = find_step(action["runs"]["steps"], "run", "exec td-ci")["id"].Scalar();
  const Strings outputs = split(read_file(outputs_file), '\n');
  CHECK(action["outputs"].size() == outputs.size());
  for (const std::string& output : outputs) {
    const std::string name = output.substr(0, output.find('='));
    CHECK(action["outputs"][name]["value"].Scalar() == "${{ steps." + step_id + ".outputs." + name + " }}");
  }
}

TEST_CASE("the Azure template names td's step, and restores the map only from runs that saved one") {
  const YAML::Node pipeline = YAML::LoadFile(TD_SOURCE_DIR "/ci/azure-pipelines.yml");
  const YAML::Node steps = pipeline["steps"];
  CHECK(find_step(steps, "bash", "exec td-ci")["name"].Scalar() == "${{ parameters.stepName }}");
  CHECK(find_step(pipeline["parameters"], "name", "stepName")["default"].Scalar() == "td");

  const YAML::Node restore_step = find_step(steps, "task", "DownloadPipelineArtifact");
  const YAML::Node save_step = find_step(steps, "task", "PublishPipelineArtifact");
  const YAML::Node tag_step = find_step(steps, "bash", "addbuildtag");
  CHECK(restore_step["condition"].Scalar() == "succeededOrFailed()");
  CHECK(tag_step["condition"].Scalar() == save_step["condition"].Scalar());
  CHECK_THAT(save_step["condition"].Scalar(),
             Contains("always()") && Contains("eq(variables['tdHasMap'], 'true')"));

  const Sandbox sandbox({});
  const auto run_step = [&](const YAML::Node& step) {
    const std::string map_key = tag_step["env"]["TD_MAP_KEY"].Scalar();
    return sandbox.run_program("bash", {"-c", step["bash"].Scalar()}, {{"TD_MAP_KEY", map_key}}).output;
  };
  CHECK(run_step(tag_step) == "##vso[build.addbuildtag]" + restore_step["inputs"]["tags"].Scalar() + "\n");
  const YAML::Node check_step = find_step(steps, "bash", "tdHasMap");
  CHECK(run_step(check_step) == "##vso[task.setvariable variable=tdHasMap]false\n");
  sandbox.write_file(".td/map.db", "map");
  CHECK(run_step(check_step) == "##vso[task.setvariable variable=tdHasMap]true\n");
}

TEST_CASE("in a merge queue td-ci fetches the target branch and makes it the base") {
  const Sandbox origin(Files{{"file.txt", "0"}});
  origin.run_git({"branch", "release/1.0"});
  const std::string base_commit = origin.run_git({"rev-parse", "HEAD"});
  const std::string queue_branch = "gh-readonly-queue/release/1.0/pr-7-abc";
  origin.run_git({"checkout", "--quiet", "-b", queue_branch});
  for (const char* content : {"1", "2"}) {
    origin.write_file("file.txt", content);
    origin.commit_all();
  }
  const Sandbox checkout = origin.clone_repository("queue", {"--depth=1"});
  const fs::path mock_td = checkout.get_outside_directory() / "mock/td";
  write_file(mock_td, "#!/bin/sh\necho \"$@\"\n");
  fs::permissions(mock_td, fs::perms::owner_all);
  const auto run_td_ci = [&](const std::string& mode, const std::string& td_arguments) {
    return checkout
        .run_program(TD_SOURCE_DIR "/ci/td-ci", {mode},
                     {{"PATH", mock_td.parent_path().string() + ":" + platform::get_variable("PATH").value()},
                      {"GITHUB_REF", "refs/heads/" + queue_branch},
                      {"TD_ARGS", td_arguments}})
        .output;
  };
  CHECK(run_td_ci("test", "") == "test --base origin/release/1.0 --\n");
  CHECK(checkout.run_git({"merge-base", "HEAD", "origin/release/1.0"}) == base_commit);
  CHECK(run_td_ci("test", "--base=HEAD~1") == "test --base=HEAD~1 --\n");
  CHECK(run_td_ci("record", "") == "record --\n");
}

TEST_CASE("no recipe lets a pull request write the map that main reads") {
  const std::string main_path = ".td/map.db";
  const YAML::Node action = YAML::LoadFile(TD_SOURCE_DIR "/action.yml");
  std::size_t cache_step_count = 0;
  for (const YAML::Node& step : action["runs"]["steps"]) {
    if (!step["with"] || !step["with"]["path"].Scalar().starts_with(".td")) {
      continue;
    }
    ++cache_step_count;
    const bool is_main = step["with"]["path"].Scalar() == main_path;
    CHECK_THAT(step["with"]["key"].Scalar(),
               Catch::StartsWith(is_main ? "td-map-" : "td-pull-request-${{ github.event.number }}-"));
    if (!is_main) {
      // pull_request_target and issue_comment would write to main's cache scope.
      CHECK_THAT(step["if"].Scalar(),
                 Catch::EndsWith("&& github.event_name == 'pull_request'") && !Contains("||"));
    } else if (step["uses"].Scalar().find("restore") == std::string::npos) {
      CHECK_THAT(
          step["if"].Scalar(),
          Contains(
              R"(&& contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event_name))") &&
              !Contains("||"));
    }
  }
  CHECK(cache_step_count == 4);

  const YAML::Node pipeline = YAML::LoadFile(TD_SOURCE_DIR "/ci/azure-pipelines.yml");
  std::size_t task_count = 0;
  for (const YAML::Node& step : pipeline["steps"]) {
    const YAML::Node inputs = step["inputs"];
    if (!inputs) {
      continue;
    }
    ++task_count;
    if (step["task"].Scalar().starts_with("Cache")) {
      CHECK_THAT(inputs["path"].Scalar(), Catch::EndsWith("/.td/pull-request"));
      CHECK_THAT(step["condition"].Scalar(),
                 Contains("startsWith(variables['Build.SourceBranch'], 'refs/pull/')"));
    } else if (inputs["artifact"]) {
      CHECK_THAT(step["condition"].Scalar(),
                 Contains("eq(variables['Build.SourceBranch'], '${{ parameters.mapBranch }}')"));
    } else {
      CHECK(inputs["branchName"].Scalar() == "${{ parameters.mapBranch }}");
    }
  }
  CHECK(task_count == 3);

  const YAML::Node jobs = YAML::LoadFile(TD_SOURCE_DIR "/ci/gitlab-ci.yml");
  CHECK_FALSE(jobs["td-test"]["artifacts"]);
  CHECK(jobs["td-test"]["cache"]["paths"].as<Strings>() == Strings{".td/pull-request/map.db"});
  CHECK(jobs["td-test"]["cache"]["key"].Scalar() != jobs["td-record"]["cache"]["key"].Scalar());
  for (const YAML::Node& rule : jobs["td-record"]["rules"]) {
    CHECK_THAT(rule["if"].Scalar(), Contains("$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"));
  }
}
