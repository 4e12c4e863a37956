#include "dotnet_build.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::msbuild {

namespace {

// Returns the distinct error lines of `output`, in which MSBuild prints each error twice among the warnings.
// Returns all of `output` if it has another format or language.
std::string extract_errors(const std::string& output) {
  std::vector<std::string> errors;
  for (const std::string& line : split(output, '\n')) {
    if (line.find(": error ") != std::string::npos && std::ranges::find(errors, line) == errors.end()) {
      errors.push_back(line);
    }
  }
  return errors.empty() ? std::string(trim(output)) : join(errors, "\n");
}

} // namespace

void forward_response_file(const fs::path& entry, const fs::path& directory) {
  const std::optional<fs::path> file = find_response_file(entry);
  write_file(directory / "Directory.Build.rsp", file ? fmt::format("@\"{}\"\n", file->string()) : "");
}

std::string run_dotnet_build(const fs::path& file, const BuildOptions& options,
                             const std::string& failure_message) {
  if (!find_dotnet_executable()) {
    throw Error("dotnet is not in PATH; install the .NET SDK from https://dot.net");
  }
  std::vector<std::string> arguments{"build", file.string()};
  if (!options.configuration.empty()) {
    arguments.insert(arguments.end(), {"--configuration", options.configuration});
  }
  if (!options.framework.empty()) {
    arguments.insert(arguments.end(), {"--framework", options.framework});
  }
  for (const auto& [name, value] : options.properties) {
    arguments.push_back(format_property_argument(name, value));
  }
  arguments.insert(arguments.end(), options.arguments.begin(), options.arguments.end());
  platform::Environment environment = options.environment;
  environment["MSBUILDTERMINALLOGGER"] = "off";
  const platform::ProcessResult result = platform::run_process({.program = "dotnet",
                                                                .arguments = arguments,
                                                                .directory = options.directory,
                                                                .environment = environment,
                                                                .may_leave_servers = true});
  if (!result.exit.is_success()) {
    throw Error(failure_message + ":\n" + extract_errors(result.output));
  }
  return result.output;
}

} // namespace td::msbuild
