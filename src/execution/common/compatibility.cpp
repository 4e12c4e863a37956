#include "compatibility.hpp"

#include "td/assembly/image.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/msbuild/workspace.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

namespace td::execution {

namespace {

constexpr int k_min_runtime_version = 8;

// Returns the names of the module's test adapters if it has several, else "". A second adapter runs tests
// that td's class filter does not account for.
std::string list_multiple_adapters(const Configuration& configuration) {
  StringList adapters;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(configuration.assembly.parent_path(), ignored)) {
    const std::string name = entry.path().filename().string();
    if (to_lower(name).ends_with("testadapter.dll")) {
      adapters.push_back(name);
    }
  }
  std::ranges::sort(adapters);
  return configuration.runner == TestRunner::vstest && adapters.size() > 1 ? join(adapters, " and ") : "";
}

bool has_other_profiler(const Configuration& configuration) {
  const platform::Environment variables = test_config::get_host_variables(configuration);
  return std::ranges::any_of(std::array{"CORECLR_ENABLE_PROFILING", "DOTNET_ENABLE_PROFILING"},
                             [&](const char* name) {
                               const std::string value = test_config::get_effective_variable(variables, name);
                               return !value.empty() && value != "0";
                             });
}

// Returns the reason why td cannot record `target` under `configuration`, or "".
std::string get_unsupported_reason(const FrameworkAdapter& adapter, const Configuration& configuration,
                                   const msbuild::Target& target) {
  const std::string version = replace_all(target.get_property("TargetFrameworkVersion"), "v", "");
  if (target.get_property("TargetFrameworkIdentifier") != ".NETCoreApp" ||
      std::strtol(version.c_str(), nullptr, 10) < k_min_runtime_version) {
    return fmt::format("td records on .NET {} and later, not on {}", k_min_runtime_version, target.framework);
  }
  const frameworks::FrameworkDescriptor& descriptor = adapter.get_descriptor();
  if (!(configuration.runner == TestRunner::vstest ? descriptor.supports_vstest
                                                   : descriptor.supports_platform)) {
    return "td does not support " + describe_framework(adapter, configuration.runner);
  }
  // Earlier versions do not report the class of a test.
  if (has_platform_before(configuration, 9)) {
    return "td records under Microsoft.Testing.Platform 1.9 and later";
  }
  if (const std::string adapters = list_multiple_adapters(configuration); !adapters.empty()) {
    return "it has several test adapters: " + adapters;
  }
  if (has_other_profiler(configuration)) {
    return "your configuration attaches another profiler, and a process supports only one";
  }
  if (fs::exists(configuration.assembly.parent_path() / "Microsoft.QualityTools.Testing.Fakes.dll")) {
    return "Microsoft Fakes attaches a profiler, and a process supports only one";
  }
  return "";
}

} // namespace

std::string describe_framework(const FrameworkAdapter& adapter, TestRunner runner) {
  return fmt::format("{} under {}", adapter.get_descriptor().name,
                     runner == TestRunner::vstest ? "VSTest" : "Microsoft.Testing.Platform");
}

bool has_platform_before(const Configuration& configuration, unsigned minor) {
  const fs::path path = configuration.assembly.parent_path() / "Microsoft.Testing.Platform.dll";
  if (configuration.runner == TestRunner::vstest || !fs::exists(path)) {
    return false;
  }
  const MappedFile file(path);
  const assembly::Image image(file.get_bytes());
  const std::uint32_t version =
      image.get_metadata().get_number({assembly::Table::assembly, 1}, assembly::column::assembly_major_minor);
  return std::pair(version & 0xFFFFU, version >> 16U) < std::pair(1U, minor);
}

std::string find_unjoinable_filter(const FrameworkAdapter& adapter, const Configuration& configuration) {
  const std::string filter = test_config::find_exclusive_platform_filter(configuration);
  return filter.empty() ? adapter.find_exclusive_filter(configuration) : filter;
}

void set_configuration(Module& module, Configuration configuration) {
  module.unsupported = get_unsupported_reason(*module.adapter, configuration, module.target);
  module.unjoinable = find_unjoinable_filter(*module.adapter, configuration);
  module.configuration = std::make_shared<Configuration>(std::move(configuration));
}

} // namespace td::execution
