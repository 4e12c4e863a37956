#include "test_configuration.hpp"

#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/checkout.hpp"
#include "td/msbuild/tools.hpp"
#include "td/platform/system_info.hpp"

#include <algorithm>
#include <set>

namespace td::suite {

namespace {

using Version = std::pair<long, long>;

Version parse_major_minor(const std::string& text) {
  char* rest = nullptr;
  const long major = std::strtol(text.c_str() + (text.starts_with('v') ? 1 : 0), &rest, 10);
  return {major, *rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0};
}

std::string get_first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = platform::get_variable(name).value_or(""); !value.empty()) {
      return value;
    }
  }
  return {};
}

// Returns the full version of `framework` under `dotnet_root` that the host picks for `target`: the latest
// patch of the project's own version, unless it must or may roll forward. Returns an empty string if there is
// none.
std::string find_framework_version(const fs::path& dotnet_root, std::string_view framework,
                                   const msbuild::Target& target) {
  // A release sorts after its previews.
  std::map<Version, std::set<std::tuple<long, bool, std::string>>> installed;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(dotnet_root / "shared" / framework, ignored)) {
    const std::string name = entry.path().filename().string();
    installed[parse_major_minor(name)].emplace(parse_major_minor(name.substr(name.find('.') + 1)).second,
                                               name.find('-') == std::string::npos, name);
  }
  const std::string policy =
      platform::get_variable("DOTNET_ROLL_FORWARD").value_or(target.get_property("RollForward"));
  const auto nearest =
      installed.lower_bound(parse_major_minor(target.get_property("TargetFrameworkVersion")));
  if (nearest == installed.end()) {
    return {};
  }
  return std::get<std::string>(
      *(equals_ignoring_case(policy, "LatestMajor") ? installed.rbegin()->second : nearest->second).rbegin());
}

// The dotnet program uses its own directory, and a test application's launcher uses DOTNET_ROOT.
std::string describe_runtime(const msbuild::Target& target) {
  const fs::path dotnet = msbuild::find_dotnet_executable().value_or("");
  std::vector<std::string> versions;
  for (const fs::path& root :
       {dotnet.parent_path(), fs::path(get_first_variable({"DOTNET_ROOT_X64", "DOTNET_ROOT"}))}) {
    for (const std::string_view framework : {"Microsoft.NETCore.App", "Microsoft.AspNetCore.App"}) {
      if (std::string version = find_framework_version(root, framework, target);
          !version.empty() && std::ranges::count(versions, version) == 0) {
        versions.push_back(std::move(version));
      }
    }
  }
  return join(versions, " and ");
}

void add_runtime_variables(TestConfiguration& configuration) {
  for (const auto& [name, value] : platform::get_variables()) {
    if (fingerprint::is_runtime_knob(name)) {
      configuration["variable " + name] = is_secret(name, value) ? "set" : to_hex(hash_bytes(value));
    }
  }
}

} // namespace

TestConfiguration get_test_configuration(const execution::Module& module) {
  TestConfiguration configuration = module.configuration_digests;
  configuration["system"] = platform::get_system_name();
  configuration["runtime"] = describe_runtime(module.target);
  add_runtime_variables(configuration);
  configuration["culture"] = platform::get_culture_name();
  configuration["time zone"] = platform::get_time_zone_name();
  return configuration;
}

} // namespace td::suite
