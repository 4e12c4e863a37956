#include "sandbox.hpp"

#include "projects.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <mutex>

namespace td::testing {

namespace {

constexpr const char* k_marker_source = R"(public static class Ran
{
    public static void That(string name, System.Func<bool> condition)
    {
        var passed = false;
        try { passed = condition(); }
        finally { System.IO.File.Create("MARKER_DIRECTORY/" + (passed ? "passed " : "failed ") + name).Dispose(); }
        if (!passed) throw new System.Exception("The condition of " + name + " is false");
    }
}
)";

// Overrides the machine's CI variables, git identity and language, so that they do not affect a test.
const platform::Environment k_isolation_variables{{"GITHUB_ACTIONS", ""},
                                                  {"GITHUB_BASE_REF", ""},
                                                  {"TF_BUILD", ""},
                                                  {"GITLAB_CI", ""},
                                                  {"TD_RUN_ALL", ""},
                                                  {"DOTNET_CLI_UI_LANGUAGE", "en"},
                                                  {"DOTNET_NOLOGO", "1"},
                                                  {"DOTNET_CLI_TELEMETRY_OPTOUT", "1"},
                                                  {"TESTINGPLATFORM_TELEMETRY_OPTOUT", "1"},
                                                  {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                                  {"GIT_AUTHOR_NAME", "td"},
                                                  {"GIT_AUTHOR_EMAIL", "td@localhost"},
                                                  {"GIT_COMMITTER_NAME", "td"},
                                                  {"GIT_COMMITTER_EMAIL", "td@localhost"}};

// Reduces the CPU time of dotnet. Most of it is otherwise spent starting MSBuild and in the JIT compiler.
const platform::Environment k_performance_variables{
    {"DOTNET_EnableWriteXorExecute", "0"},
    {"DOTNET_TieredPGO", "0"},
    // Limits recompilation at tier 1 to the hottest methods of the build servers. The values are hexadecimal.
    {"DOTNET_TC_CallCountThreshold", "400"},
    {"DOTNET_TC_CallCountingDelayMs", "400"},
    {"DOTNET_TC_DelaySingleProcMultiplier", "1"},
    {"DOTNET_ThreadPool_UnfairSemaphoreSpinLimit", "0"},
    {"DOTNET_gcConcurrent", "0"},
    // Does not load ICU. Cultures still have names, which satellite assemblies need.
    {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"},
    {"DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY", "0"},
    // e2e/precompiled_packages fills this directory.
    {"NUGET_PACKAGES", TD_BINARY_DIR "/nuget"},
    {"MSBuildEnableWorkloadResolver", "false"},
    {"DOTNET_CLI_USE_MSBUILD_SERVER", "1"},
    {"MSBUILDDISABLENODEREUSE", "0"},
    {"UseSharedCompilation", "true"}};

// Returns the path of the first lock file that no other test process has locked, and locks it until this
// process exits. An MSBuild server runs one build at a time, so each concurrent test uses the server named by
// its path.
std::string acquire_server_lock() {
  for (int index = 0;; ++index) {
    std::string path = TD_BINARY_DIR "/msbuild-server-" + std::to_string(index) + ".lock";
    const int descriptor = open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    REQUIRE(descriptor >= 0);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
      return path;
    }
    REQUIRE(errno == EWOULDBLOCK);
    close(descriptor);
  }
}

// Sets k_performance_variables and the name of the MSBuild server in this process, so that they also apply
// where a test calls td's modules directly.
void export_performance_variables() {
  platform::Environment variables = k_performance_variables;
  variables["MSBUILDNODEHANDSHAKESALT"] = acquire_server_lock();
  variables["DOTNET_PROCESSOR_COUNT"] = "1";
  for (const auto& [name, value] : variables) {
    REQUIRE(setenv(name.c_str(), value.c_str(), 1) == 0);
  }
}

} // namespace

std::string get_td_program() {
  return TD_BINARY_DIR "/bin/td";
}

Strings concatenate_strings(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

platform::Environment disable_build_servers(platform::Environment environment) {
  environment.insert({{"DOTNET_CLI_USE_MSBUILD_SERVER", "0"},
                      {"MSBUILDDISABLENODEREUSE", "1"},
                      {"UseSharedCompilation", "false"}});
  return environment;
}

std::ostream& operator<<(std::ostream& stream, const CommandResult& result) {
  return stream << "exit code " << result.exit_code << "\n" << result.output;
}

Sandbox::Sandbox(std::shared_ptr<TemporaryDirectory> directory, const std::string& name)
    : m_directory(std::move(directory)), m_root(m_directory->get_path() / name) {
  static std::once_flag is_exported;
  std::call_once(is_exported, export_performance_variables);
}

Sandbox::Sandbox(const Files& files, const std::string& name)
    : Sandbox(std::make_shared<TemporaryDirectory>(), name) {
  const fs::path marker_directory = get_outside_directory() / "markers";
  fs::create_directory(marker_directory);
  write_file(".gitignore", "bin/\nobj/\nTestResults/\n");
  write_file("Directory.Build.props", make_build_props());
  write_file("Ran.cs", replace_all(k_marker_source, "MARKER_DIRECTORY", marker_directory.string()));
  for (const auto& [path, text] : files) {
    write_file(path, text);
  }
  run_git({"init", "--quiet", "--initial-branch=main"});
  commit_all();
}

Sandbox Sandbox::clone_repository(const std::string& name, const Strings& options) const {
  Sandbox clone(m_directory, name);
  run_git(
      concatenate_strings({"clone", "--quiet", "file://" + m_root.string(), clone.m_root.string()}, options));
  if (fs::exists(m_root / ".td")) {
    fs::copy(m_root / ".td", clone.m_root / ".td");
  }
  return clone;
}

void Sandbox::write_file(const std::string& path, const std::string& text) const {
  td::write_file(m_root / path, text);
}

void Sandbox::edit_file(const std::string& path, const std::string& old_text,
                        const std::string& new_text) const {
  const std::string text = read_file(m_root / path);
  INFO(path << " must contain exactly one occurrence of: " << old_text);
  REQUIRE(text.find(old_text) != std::string::npos);
  REQUIRE(text.find(old_text) == text.rfind(old_text));
  write_file(path, replace_all(text, old_text, new_text));
}

void Sandbox::commit_all() const {
  run_git({"add", "--all"});
  run_git({"commit", "--quiet", "--allow-empty", "--message", "Change"});
}

void Sandbox::revert_changes() const {
  run_git({"reset", "--quiet", "--hard"});
  run_git({"clean", "--quiet", "-fd"});
}

std::string Sandbox::run_git(const Strings& arguments) const {
  const platform::ProcessResult process = platform::run_process(make_command("git", arguments));
  INFO("git " << join(arguments, " ") << "\n" << process.output);
  REQUIRE(process.exit.is_success());
  return std::string(trim(process.output));
}

platform::Command Sandbox::make_command(const std::string& program, const Strings& arguments,
                                        const platform::Environment& environment) const {
  platform::Command command{program, arguments, m_root, environment, true};
  command.environment.insert(k_isolation_variables.begin(), k_isolation_variables.end());
  command.environment.emplace("DOTNET_PROCESSOR_COUNT", std::to_string(m_processor_count));
  return command;
}

CommandResult Sandbox::take_markers() const {
  CommandResult result;
  for (const fs::path& marker :
       std::vector<fs::path>(fs::directory_iterator(get_outside_directory() / "markers"), {})) {
    const std::string file_name = marker.filename().string();
    const std::string name = file_name.substr(file_name.find(' ') + 1);
    result.executed.insert(name);
    if (file_name.starts_with("failed ")) {
      result.failed.insert(name);
    }
    fs::remove(marker);
  }
  return result;
}

CommandResult Sandbox::run_program(const std::string& program, const Strings& arguments,
                                   const platform::Environment& environment) const {
  take_markers();
  const platform::ProcessResult process =
      platform::run_process(make_command(program, arguments, environment));
  CommandResult result = take_markers();
  result.exit_code = process.exit.signal == 0 ? process.exit.code : -process.exit.signal;
  result.output = process.output;
  return result;
}

CommandResult Sandbox::run_td(const Strings& arguments, const platform::Environment& environment) const {
  return run_program(get_td_program(), arguments, environment);
}

void Sandbox::build_solution() const {
  // A server that this command starts must not keep the repository as its working directory.
  platform::Command command = make_command("dotnet", {"build", m_root.string()});
  command.directory = m_root.root_path();
  const platform::ProcessResult process = platform::run_process(command);
  INFO(process.output);
  REQUIRE(process.exit.is_success());
}

CommandResult Sandbox::record_traces(const Strings& arguments) const {
  CommandResult result = run_td(concatenate_strings({"record"}, arguments));
  INFO(result);
  REQUIRE(result.exit_code == 0);
  return result;
}

CommandResult Sandbox::run_selected(const Strings& arguments) const {
  return run_td(concatenate_strings({"test", "--base", "HEAD"}, arguments));
}

} // namespace td::testing
