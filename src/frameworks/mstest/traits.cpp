#include "traits_factories.hpp"

namespace td::frameworks {

FrameworkTraits make_mstest_traits() {
  return {
      .assembly_prefixes = {"MSTest"},
      .runner_module_prefixes = {"MSTest.TestAdapter.", "MSTestAdapter."},
      .assertion_module_prefixes = {"MSTest.TestFramework.",
                                    "Microsoft.VisualStudio.TestPlatform.TestFramework."},
      .hook_attribute_suffixes = {"AssemblyInitializeAttribute", "AssemblyCleanupAttribute",
                                  "GlobalTestInitializeAttribute", "GlobalTestCleanupAttribute"},
      .position_attribute_suffixes = {"TestMethodAttribute"},
      .per_test_types = {"TestContext"},
      .skips = {.namespace_prefix = "Microsoft.VisualStudio.TestTools.UnitTesting.",
                .skip_attributes = {"Microsoft.VisualStudio.TestTools.UnitTesting.IgnoreAttribute"},
                .row_attributes = {"Microsoft.VisualStudio.TestTools.UnitTesting.DataRowAttribute"},
                .rowless_attributes = {"Microsoft.VisualStudio.TestTools.UnitTesting.DataTestMethodAttribute",
                                       "Microsoft.VisualStudio.TestTools.UnitTesting.TestCategoryAttribute",
                                       "Microsoft.VisualStudio.TestTools.UnitTesting.TestMethodAttribute"},
                .reason_arguments = {"IgnoreMessage"},
                .deterministic_attribute_prefixes = {"Assembly", "Class", "ConditionBase", "DataRow",
                                                     "DataTestMethod", "DeploymentItem", "Description",
                                                     "DoNotParallelize", "DynamicData", "GlobalTest",
                                                     "Ignore", "OSCondition", "Owner", "Parallelize",
                                                     "Priority", "Retry", "Test", "Timeout", "WorkItem"}},
  };
}

} // namespace td::frameworks
