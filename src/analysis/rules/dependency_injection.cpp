// Microsoft.Extensions.DependencyInjection. Its reflection is limited to the constructors of the
// implementation types, which it may read for all services in order to validate them.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

namespace {

bool is_builder(std::string_view type_name) {
  return type_name == "Microsoft.AspNetCore.Builder.WebApplicationBuilder" ||
         type_name == "Microsoft.Extensions.Hosting.HostApplicationBuilder" ||
         type_name == "Microsoft.Extensions.Hosting.IHostApplicationBuilder";
}

class DependencyInjectionRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    return {{trace_log::k_container_module, trace_log::k_min_startup_version, k_max_library_version}};
  }

  CallEffect classify_call(std::string_view type_name, std::string_view method_name) const override {
    if (is_builder(type_name)) {
      return method_name == "get_Services" || method_name == "get_Configuration" ||
                     method_name == "get_Environment"
                 ? CallEffect::none
                 : CallEffect::unknown;
    }
    if (type_name != "Microsoft.Extensions.DependencyInjection.ServiceCollectionServiceExtensions" &&
        type_name !=
            "Microsoft.Extensions.DependencyInjection.Extensions.ServiceCollectionDescriptorExtensions") {
      return CallEffect::unknown;
    }
    const bool is_registration = method_name.ends_with("Scoped") || method_name.ends_with("Singleton") ||
                                 method_name.ends_with("Transient") || method_name == "RemoveAll";
    return !is_registration                                      ? CallEffect::unknown
           : method_name.find("Keyed") == std::string_view::npos ? CallEffect::service
                                                                 : CallEffect::keyed_service;
  }

  TypeUsage classify_type(std::string_view type_name) const override {
    if (type_name == "Microsoft.Extensions.DependencyInjection.IServiceProviderFactory`1") {
      return TypeUsage::other_container;
    }
    return type_name == "Microsoft.Extensions.DependencyInjection.IServiceCollection"
               ? TypeUsage::registration
               : TypeUsage::unknown;
  }

  // These implement the host builders, whose factory is the default one unless other code replaces it.
  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return usage == TypeUsage::other_container &&
           (file_name == trace_log::k_container_module || file_name == trace_log::k_descriptor_module ||
            file_name.starts_with("Microsoft.Extensions.Hosting.") ||
            file_name == "Microsoft.AspNetCore.Mvc.Testing.dll" ||
            file_name == "Microsoft.AspNetCore.TestHost.dll" ||
            file_name == "Microsoft.AspNetCore.Components.WebAssembly.dll");
  }
};

} // namespace

const LibraryRule& get_dependency_injection_rule() {
  static const DependencyInjectionRule k_rule;
  return k_rule;
}

} // namespace td::analysis
