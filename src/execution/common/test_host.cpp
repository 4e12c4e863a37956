#include "test_host.hpp"

#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::execution {

void add_startup_variables(platform::Environment& environment) {
  // A short-lived process gains little from the background recompilation of methods, or from spinning for
  // work. The call count is hexadecimal.
  for (const auto& [name, value] : {std::pair{"DOTNET_TieredPGO", "0"},
                                    {"DOTNET_TC_CallCountThreshold", "400"},
                                    {"DOTNET_ThreadPool_UnfairSemaphoreSpinLimit", "0"},
                                    {"DOTNET_EnableWriteXorExecute", "0"}}) {
    if (test_config::get_effective_variable(environment, name).empty()) {
      environment[name] = value;
    }
  }
}

platform::Environment make_host_environment(const Configuration& configuration, const msbuild::Target& target,
                                            const platform::Environment& tracer) {
  platform::Environment environment = test_config::get_host_variables(configuration);
  for (const auto& [name, value] : tracer) {
    const std::string user_value =
        name == "LD_PRELOAD" ? test_config::get_effective_variable(environment, name) : "";
    environment[name] = user_value.empty() ? value : value + ":" + user_value;
  }
  if (!tracer.empty()) {
    add_startup_variables(environment);
  }
  const fs::path dotnet = msbuild::get_dotnet_executable(target);
  environment.emplace("DOTNET_HOST_PATH", dotnet.string());
  if (test_config::get_effective_variable(environment, "DOTNET_ROOT").empty()) {
    environment["DOTNET_ROOT"] = dotnet.parent_path().string();
  }
  return environment;
}

std::string describe_exit(std::string_view process_name, const platform::ProcessExit& exit,
                          std::string_view output) {
  constexpr std::size_t k_max_output_length = 4000;
  output = trim(output);
  if (output.size() > k_max_output_length) {
    // A crash prints its cause first, and a failed command prints it last.
    const std::string shortened = fmt::format("{}\n...\n{}", output.substr(0, k_max_output_length / 3),
                                              output.substr(output.size() - k_max_output_length / 2));
    return describe_exit(process_name, exit, shortened);
  }
  return fmt::format("{} {} {}{}{}", process_name,
                     exit.signal != 0 ? "was terminated by signal" : "exited with code",
                     exit.signal != 0 ? exit.signal : exit.code, output.empty() ? "" : ":\n", output);
}

bool has_failure(const ModuleResult& result) {
  return !result.host_failure.empty() || std::ranges::any_of(result.tests, is_failure, &TestResult::outcome);
}

std::string describe_timeout(Seconds timeout) {
  return "the test host was stopped after " + format_duration(timeout);
}

} // namespace td::execution
