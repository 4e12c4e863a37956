#include "traits_factories.hpp"

namespace td::frameworks {

namespace {

bool is_tunit_generated_type(std::string_view type_namespace, std::string_view type_name) {
  return type_namespace == "TUnit.Generated" || type_namespace.starts_with("TUnit.Generated.") ||
         (type_namespace == "TUnit.Core" && type_name.starts_with("PropertyInjectionSource_"));
}

// The first argument, after the two-byte prolog, is a HookType. The values 0 and 1 affect only the class that
// declares the hook.
bool is_tunit_hook_attribute(std::string_view attribute_name, std::string_view value_blob) {
  return (attribute_name == "BeforeAttribute" || attribute_name == "AfterAttribute") &&
         value_blob.size() > 2 && value_blob[2] > 1;
}

bool is_tunit_injection_attribute(std::string_view attribute_name) {
  return attribute_name.find("DataSource") != std::string_view::npos ||
         attribute_name.starts_with("ArgumentsAttribute");
}

} // namespace

FrameworkTraits make_tunit_traits() {
  return {
      .assembly_prefixes = {"TUnit"},
      .runner_module_prefixes = {"TUnit.Engine."},
      .assertion_module_prefixes = {"TUnit.Core."},
      .startup_namespace_prefixes = {"TUnit.Generated"},
      .is_generated_type = is_tunit_generated_type,
      .hook_attribute_suffixes = {"BeforeEveryAttribute", "AfterEveryAttribute",
                                  "DynamicTestBuilderAttribute"},
      .is_hook_attribute = is_tunit_hook_attribute,
      .is_injection_attribute = is_tunit_injection_attribute,
      .position_attribute_suffixes = {"TestAttribute"},
      .position_attribute_namespaces = {"TUnit.Core"},
      .shared_fixture_prefixes = {"ClassDataSourceAttribute"},
      .skips = {.namespace_prefix = "TUnit.",
                .skip_attributes = {"TUnit.Core.ExplicitAttribute", "TUnit.Core.SkipAttribute"},
                .row_attributes = {"TUnit.Core.ArgumentsAttribute"},
                .rowless_attributes = {"TUnit.Core.CategoryAttribute", "TUnit.Core.TestAttribute"},
                .reason_arguments = {"Skip"},
                .deterministic_attribute_prefixes = {"After", "Arguments", "Before", "Category",
                                                     "ClassDataSource", "DisplayName", "ExcludeOn",
                                                     "Explicit", "Matrix", "MethodDataSource",
                                                     "NotInParallel", "ParallelLimiter", "Property", "Repeat",
                                                     "Retry", "RunOn", "Skip", "Test", "Timeout"}},
  };
}

} // namespace td::frameworks
