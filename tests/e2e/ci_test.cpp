// Runs the scripts of the action and the templates as each CI service does. A file copy replaces the tasks
// that transfer the map between jobs.

#include "shop.hpp"
#include "td/base/text.hpp"
#include "td/map/map.hpp"

#include <catch2/catch.hpp>

#include <yaml-cpp/yaml.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;
using platform::Environment;

namespace {

using Inputs = std::map<std::string, std::string>;

const std::string k_dotnet_arguments =
    R"(--filter "FullyQualifiedName!~Total&FullyQualifiedName!~`touch injected`")";

// Creates an archive with the layout of scripts/package, and returns its URL.
std::string make_archive(const Sandbox& sandbox) {
  const std::string directory = sandbox.get_outside_directory().string();
  REQUIRE(
      sandbox.run_program("cmake", {"--install", TD_BINARY_DIR, "--prefix", directory + "/td-0", "--strip"})
          .exit_code == 0);
  REQUIRE(sandbox
              .run_program("tar", {"--use-compress-program=gzip --fast", "-cf", directory + "/td.tar.gz",
                                   "-C", directory, "td-0"})
              .exit_code == 0);
  fs::remove_all(directory + "/td-0");
  return "file://" + directory + "/td.tar.gz";
}

// Runs the `script_key` entry of each of `steps` with the variables `job`, and stops at the first failure.
// `inputs` maps template expressions to their values.
CommandResult run_steps(const Sandbox& checkout, const YAML::Node& steps, const char* script_key,
                        const Inputs& inputs, Environment job) {
  const fs::path added_paths = checkout.get_outside_directory() / "paths";
  write_file(added_paths, "");
  job["GITHUB_PATH"] = added_paths.string();
  job["GITHUB_OUTPUT"] = (checkout.get_outside_directory() / "outputs").string();
  CommandResult result;
  for (const YAML::Node& step : steps) {
    if (!step[script_key] || result.exit_code != 0) {
      continue;
    }
    Environment environment = job;
    for (const auto& variable : step["env"]) {
      environment[variable.first.Scalar()] = inputs.at(variable.second.Scalar());
    }
    // An expression in a script would be run as shell code.
    REQUIRE_THAT(step[script_key].Scalar(), !Contains("${{"));
    result = checkout.run_program("bash", {"-eo", "pipefail", "-c", step[script_key].Scalar()}, environment);
    const std::string added_path = result.output.starts_with("##vso[task.prependpath]")
                                       ? split(result.output, ']').back()
                                       : read_file(added_paths);
    job["PATH"] = std::string(trim(added_path)) + ":" + platform::get_variable("PATH").value();
  }
  return result;
}

// Runs a CI service's job in `checkout`. `base` is the base commit of a pull request, or empty for a push.
using JobFunction = CommandResult (*)(const Sandbox& checkout, const std::string& archive,
                                      const std::string& base);

CommandResult run_github_job(const Sandbox& checkout, const std::string& archive, const std::string& base) {
  return run_steps(checkout, YAML::LoadFile(TD_SOURCE_DIR "/action.yml")["runs"]["steps"], "run",
                   {{"${{ inputs.archive }}", archive},
                    {"${{ inputs.mode }}", base.empty() ? "record" : "test"},
                    {"${{ inputs.td-args }}", ""},
                    {"${{ steps.pull-request-map.outcome == 'success' && '.td/pull-request/map.db' || '' }}",
                     base.empty() ? "" : ".td/pull-request/map.db"},
                    {"${{ inputs.dotnet-test-args }}", k_dotnet_arguments}},
                   {{"GITHUB_ACTION_PATH", TD_SOURCE_DIR},
                    {"RUNNER_TEMP", checkout.get_root().string() + ".temp"},
                    {"GITHUB_BASE_REF", base.empty() ? "" : "main"},
                    {"GITHUB_REF", base.empty() ? "refs/heads/main" : "refs/pull/1/merge"},
                    {"GITHUB_SHA", checkout.run_git({"rev-parse", "HEAD"})}});
}

CommandResult run_azure_job(const Sandbox& checkout, const std::string& archive, const std::string& base) {
  return run_steps(checkout, YAML::LoadFile(TD_SOURCE_DIR "/ci/azure-pipelines.yml")["steps"], "bash",
                   {{"${{ parameters.archive }}", archive},
                    {"${{ parameters.mode }}", base.empty() ? "record" : "test"},
                    {"${{ parameters.tdArgs }}", ""},
                    {"${{ parameters.recordPullRequests }}", "True"},
                    {"${{ parameters.dotnetTestArgs }}", k_dotnet_arguments},
                    {"${{ parameters.accessToken }}", ""},
                    {"$(System.AccessToken)", "secret"}},
                   {{"AGENT_TEMPDIRECTORY", checkout.get_root().string() + ".temp"},
                    {"SYSTEM_COLLECTIONURI", "https://azure.invalid/shop/"},
                    {"SYSTEM_PULLREQUEST_TARGETBRANCH", base.empty() ? "" : "refs/heads/main"},
                    {"BUILD_SOURCEBRANCH", base.empty() ? "refs/heads/main" : "refs/pull/1/merge"},
                    {"BUILD_SOURCEVERSION", checkout.run_git({"rev-parse", "HEAD"})}});
}

// GitLab runs a job's lines in one shell. The job downloads the map itself, in this test from a file: URL.
CommandResult run_gitlab_job(const Sandbox& checkout, const std::string& archive, const std::string& base) {
  const YAML::Node jobs = YAML::LoadFile(TD_SOURCE_DIR "/ci/gitlab-ci.yml");
  const YAML::Node job = jobs[base.empty() ? "td-record" : "td-test"];
  if (!base.empty()) {
    const fs::path artifacts = checkout.get_outside_directory() / "projects/7/jobs/artifacts/main/raw";
    fs::create_directories(artifacts);
    fs::rename(checkout.get_root() / ".td", artifacts / ".td");
  }
  return checkout.run_program(
      "sh",
      {"-ec", join(jobs[job["extends"].Scalar()]["before_script"].as<Strings>(), "\n") +
                  join(job["script"].as<Strings>(), "\n")},
      {{"TD_ARCHIVE", archive},
       {"TD_DOTNET_TEST_ARGS", k_dotnet_arguments},
       {"TMPDIR", checkout.get_outside_directory().string()},
       {"CI_API_V4_URL", "file://" + checkout.get_outside_directory().string()},
       {"CI_PROJECT_ID", "7"},
       {"CI_DEFAULT_BRANCH", "main"},
       {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", base.empty() ? "" : "main"},
       {"CI_MERGE_REQUEST_DIFF_BASE_SHA", base}});
}

} // namespace

TEST_CASE("the action and the templates record and select in depth-1 clones, with arguments as text",
          "[slow][extended]") {
  const JobFunction run_job = GENERATE(as<JobFunction>(), run_github_job, run_azure_job, run_gitlab_job);
  Files files = make_shop_files();
  files[k_shop_tests] =
      make_xunit_class("Adding", "Shop.Prices.Add(1, 2) == 3") +
      make_xunit_class("Total", "Shop.Prices.Total([1, 2]) == 3") + make_xunit_class("Failing", "false") +
      make_xunit_class("NoToken", R"(Environment.GetEnvironmentVariable("TD_FETCH_TOKEN") == null)");
  const Sandbox shop(files);
  const std::string archive = make_archive(shop);
  const std::string base = shop.run_git({"rev-parse", "HEAD"});

  const Sandbox push = shop.clone_repository("push", {"--depth=1"});
  check_failures(run_job(push, archive, ""), {"Failing"});

  shop.run_git({"checkout", "--quiet", "-b", "topic"});
  shop.edit_file("src/Shop/Prices.cs", "a + b", "a - b");
  shop.commit_all();
  if (run_job != run_gitlab_job) { // GitHub and Azure Pipelines check out a merge commit.
    shop.run_git({"checkout", "--quiet", "-b", "merged", "main"});
    shop.run_git({"merge", "--quiet", "--no-ff", "--message", "Merge", "topic"});
  }
  const Sandbox pull_request = shop.clone_repository("request", {"--depth=1"});
  write_file(pull_request.get_root() / ".td/map.db", read_file(push.get_root() / ".td/map.db"));
  const CommandResult tested = run_job(pull_request, archive, base);
  check_tests(tested, {"Adding", "Failing"}, {"Adding", "Failing"});
  CHECK_THAT(tested.output, !Contains("git cannot"));
  CHECK_FALSE(fs::exists(pull_request.get_root() / "injected"));
  CHECK((read_file(pull_request.get_root() / ".td/map.db") == read_file(push.get_root() / ".td/map.db")));
  CHECK(map::load_map(pull_request.get_root() / ".td/pull-request/map.db").traces.size() ==
        map::load_map(push.get_root() / ".td/map.db").traces.size() + 1);
}

TEST_CASE("bash completes commands, options and their values") {
  const Sandbox empty({});
  const auto get_completions = [&](const std::string& command_line) {
    return empty
        .run_program(
            "bash",
            {"-c", R"(source <(td completion bash); COMP_WORDS=(td )" + command_line +
                       R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _td; echo -n "${COMPREPLY[*]}")"},
            {{"PATH", TD_BINARY_DIR "/bin:" + platform::get_variable("PATH").value()}})
        .output;
  };
  CHECK(get_completions("re") == "record report");
  CHECK(get_completions("map ''") == "info merge");
  CHECK(get_completions("test --all --sha") == "--shadow --shard");
  CHECK(get_completions("affected --format ''") == "text json");
  CHECK(get_completions("completion z") == "zsh");
  CHECK(get_completions("test --map ''").empty());
  CHECK(get_completions("test -- --sh").empty());
}
