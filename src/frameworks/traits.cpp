#include "td/frameworks/traits.hpp"

#include "traits_factories.hpp"

namespace td::frameworks {

namespace {

// Returns the traits of VSTest and Microsoft.Testing.Platform, which host every framework.
FrameworkTraits make_test_platform_traits() {
  return {
      .assembly_prefixes = {"Microsoft.Testing", "Microsoft.VisualStudio.TestPlatform"},
      .runner_module_prefixes = {"testhost.", "Microsoft.TestPlatform.",
                                 "Microsoft.VisualStudio.TestPlatform.", "Microsoft.Testing."},
      .infrastructure_module_prefixes = {"Microsoft.TestPlatform.", "Microsoft.Testing."},
      .startup_types = {"MicrosoftTestingPlatformEntryPoint", "SelfRegisteredExtensions",
                        "TestingPlatformEntryPoint"},
  };
}

} // namespace

FrameworkTraitsList get_framework_traits() {
  static const FrameworkTraits k_traits[] = {make_xunit_traits(), make_nunit_traits(), make_mstest_traits(),
                                             make_tunit_traits(), make_test_platform_traits()};
  return k_traits;
}

} // namespace td::frameworks
