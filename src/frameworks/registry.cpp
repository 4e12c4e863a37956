#include "td/frameworks/registry.hpp"

#include "mstest/mstest_adapter.hpp"
#include "nunit/nunit_adapter.hpp"
#include "td/base/files.hpp"
#include "tunit/tunit_adapter.hpp"
#include "xunit/xunit_adapter.hpp"

#include <algorithm>

namespace td::frameworks {

const std::vector<const FrameworkAdapter*>& get_adapters() {
  // xUnit 3 precedes xUnit 2, whose package prefix also matches its packages.
  static const std::vector<const FrameworkAdapter*> k_adapters{
      &tunit::get_tunit_adapter(), &xunit::get_v3_adapter(), &xunit::get_v2_adapter(),
      &nunit::get_nunit_adapter(), &mstest::get_mstest_adapter()};
  return k_adapters;
}

const FrameworkAdapter& detect_framework(const msbuild::Target& target) {
  const auto is_in_output = [&](const std::string& file) {
    return fs::exists(target.assembly.parent_path() / file);
  };
  for (const FrameworkAdapter* adapter : get_adapters()) {
    if (std::ranges::any_of(adapter->get_descriptor().assembly_files, is_in_output)) {
      return *adapter;
    }
  }
  for (const FrameworkAdapter* adapter : get_adapters()) {
    const std::string& prefix = adapter->get_descriptor().package_prefix;
    if (std::ranges::any_of(target.packages, [&](const std::string& id) { return id.starts_with(prefix); })) {
      return *adapter;
    }
  }
  static const FrameworkAdapter k_unknown(
      {.name = "an unknown framework", .supports_vstest = false, .supports_platform = false});
  return k_unknown;
}

test_config::FrameworkConventions get_conventions(const FrameworkAdapter& adapter) {
  test_config::FrameworkConventions merged{
      .reads_settings_file_variable = adapter.get_descriptor().conventions.reads_settings_file_variable};
  for (const FrameworkAdapter* registered : get_adapters()) {
    const test_config::FrameworkConventions& conventions = registered->get_descriptor().conventions;
    append_strings(merged.path_settings, conventions.path_settings);
    append_strings(merged.reporting_settings, conventions.reporting_settings);
    append_strings(merged.cosmetic_settings, conventions.cosmetic_settings);
    append_strings(merged.reporting_option_prefixes, conventions.reporting_option_prefixes);
  }
  return merged;
}

bool is_fail_fast(const Configuration& configuration) {
  return std::ranges::any_of(get_adapters(), [&](const FrameworkAdapter* adapter) {
    return adapter->has_fail_fast_setting(configuration);
  });
}

} // namespace td::frameworks
