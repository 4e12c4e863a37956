// MVC turns the actions of the controllers that it finds into endpoints. It also finds view components and
// tag helpers, which views request by name.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

namespace {

// The second and the third read the members of a controller for its model metadata and its [TempData]
// properties. The last lists the compiled views.
constexpr std::string_view k_mvc_modules[] = {
    trace_log::k_mvc_module, "Microsoft.AspNetCore.Mvc.Abstractions.dll",
    "Microsoft.AspNetCore.Mvc.ViewFeatures.dll", "Microsoft.AspNetCore.Razor.Runtime.dll"};

class MvcRule final : public LibraryRule {
public:
  // It looks for [ApiController] on the assembly of each controller.
  std::set<std::uint32_t> find_attribute_filters(const std::vector<LogEntry>& entries) const override {
    std::set<std::uint32_t> modules;
    if (are_libraries_hooked(entries, {trace_log::k_mvc_module}, trace_log::k_min_startup_version)) {
      for (const auto& [number, file_name] : get_module_names(entries)) {
        if (file_name == trace_log::k_mvc_module) {
          modules.insert(number);
        }
      }
    }
    return modules;
  }

  std::vector<Scanner> get_scanners() const override {
    std::vector<Scanner> scanners;
    for (const std::string_view file_name : k_mvc_modules) {
      scanners.push_back({file_name,
                          trace_log::k_min_startup_version,
                          k_max_library_version,
                          {"ViewComponent", "TagHelper"}});
    }
    return scanners;
  }

  TypeUsage classify_type(std::string_view type_name) const override {
    static const std::map<std::string_view, TypeUsage> k_usages{
        {"Microsoft.AspNetCore.Mvc.ApplicationParts.AssemblyPart", TypeUsage::scanned_types},
        {"Microsoft.AspNetCore.Mvc.ApplicationParts.IApplicationPartTypeProvider", TypeUsage::scanned_types},
        {"Microsoft.AspNetCore.Mvc.Controllers.ControllerFeature", TypeUsage::scanned_types},
        {"Microsoft.AspNetCore.Mvc.Controllers.ControllerFeatureProvider", TypeUsage::scanned_types},
        {"Microsoft.AspNetCore.Mvc.ApplicationModels.PageApplicationModel", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Mvc.ApplicationModels.PageRouteModel", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Mvc.ApplicationParts.CompiledRazorAssemblyPart", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Mvc.ApplicationParts.IRazorCompiledItemProvider", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Mvc.Razor.Compilation.ViewsFeature", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Razor.Hosting.RazorCompiledItemLoader", TypeUsage::all_views},
        {"Microsoft.AspNetCore.Mvc.Abstractions.ActionDescriptorProviderContext", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Mvc.ApplicationModels.ApplicationModel", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Mvc.ApplicationModels.ControllerModel", TypeUsage::all_endpoints},
        {"Microsoft.AspNetCore.Mvc.Infrastructure.ActionDescriptorCollection", TypeUsage::all_endpoints}};
    const auto found = k_usages.find(type_name);
    return found == k_usages.end() ? TypeUsage::unknown : found->second;
  }

  // It removes and configures only its own pages.
  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return usage == TypeUsage::all_views && file_name == "Microsoft.AspNetCore.Identity.UI.dll";
  }
};

} // namespace

const LibraryRule& get_mvc_rule() {
  static const MvcRule k_rule;
  return k_rule;
}

} // namespace td::analysis
