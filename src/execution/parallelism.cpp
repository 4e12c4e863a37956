#include "td/execution/parallelism.hpp"

#include "common/imports.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/test_config/configuration.hpp"

#include <algorithm>

namespace td::execution {

frameworks::Parallelism read_parallelism(const Module& module, const std::vector<TestClass>& classes,
                                         std::size_t processor_count) {
  const Configuration& configuration = *module.configuration;
  if (equals_ignoring_case(configuration.settings.get_value("RunConfiguration.DisableParallelization"),
                           "true")) {
    return {};
  }
  try {
    return module.adapter->read_parallelism(configuration, classes, processor_count);
  } catch (const Error&) {
    return {};
  }
}

std::size_t get_max_module_count(const test_config::TestArguments& arguments, std::size_t processor_count) {
  const auto parse_count = [&](const std::string& text) {
    const std::size_t count = std::strtoul(text.c_str(), nullptr, 10);
    return count == 0 ? processor_count : count;
  };
  if (arguments.platform_mode) {
    return parse_count(test_config::PlatformOptions(arguments.options, arguments.build.directory)
                           .get_value("max-parallel-test-modules"));
  }
  // Under VSTest, each module occupies an MSBuild node.
  std::size_t node_count = processor_count;
  for (const std::string& argument : arguments.build.arguments) {
    const StringList parts =
        split(to_lower(argument.substr(std::min(argument.find_first_not_of("-/"), argument.size()))), ':');
    if (parts.size() == 2 && (parts[0] == "m" || parts[0] == "maxcpucount")) {
      node_count = parse_count(parts[1]);
    }
  }
  const bool is_serial = std::ranges::any_of(arguments.build.properties, [](const auto& property) {
    return equals_ignoring_case(property.first, "BuildInParallel") &&
           equals_ignoring_case(property.second, "false");
  });
  return is_serial ? 1 : node_count;
}

bool can_overlap_frameworks(const Module& module) {
  // SDK 9 introduced parallel target frameworks, with this property.
  constexpr long k_min_sdk_version = 9;
  return std::strtol(module.target.get_property("NETCoreSdkVersion").c_str(), nullptr, 10) >=
             k_min_sdk_version &&
         !equals_ignoring_case(module.target.get_property("TestTfmsInParallel"), "false");
}

} // namespace td::execution
