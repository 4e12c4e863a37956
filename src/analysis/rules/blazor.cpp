// Blazor scans for the components that have a route.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

namespace {

class BlazorRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    const std::vector<std::string_view> patterns{"Microsoft.AspNetCore.Components."};
    return {
        {trace_log::k_components_module, trace_log::k_min_startup_version, k_max_library_version, patterns},
        {trace_log::k_component_endpoints_module, trace_log::k_min_startup_version, k_max_library_version,
         patterns}};
  }
};

} // namespace

const LibraryRule& get_blazor_rule() {
  static const BlazorRule k_rule;
  return k_rule;
}

} // namespace td::analysis
