#include "traits_factories.hpp"

namespace td::frameworks {

FrameworkTraits make_nunit_traits() {
  return {
      .assembly_prefixes = {"nunit"},
      .runner_module_prefixes = {"NUnit3.TestAdapter.", "nunit.engine.", "testcentric.", "TestCentric."},
      .infrastructure_module_prefixes = {"NUnit3.TestAdapter.", "nunit.engine.", "testcentric.",
                                         "TestCentric."},
      .assertion_module_prefixes = {"nunit.framework."},
      .hook_attribute_suffixes = {"SetUpFixtureAttribute"},
      .shared_instance_assemblies = {"nunit.framework"},
      .skips = {.namespace_prefix = "NUnit.",
                .skip_attributes = {"NUnit.Framework.ExplicitAttribute", "NUnit.Framework.IgnoreAttribute"},
                .row_attributes = {"NUnit.Framework.TestCaseAttribute"},
                .rowless_attributes = {"NUnit.Framework.CategoryAttribute",
                                       "NUnit.Framework.DescriptionAttribute"},
                .reason_arguments = {"Ignore", "IgnoreReason"},
                .condition_arguments = {"Until"},
                .explicit_arguments = {"Explicit"},
                .does_explicit_override_reason = true,
                .deterministic_attribute_prefixes = {"Apartment",     "Author",
                                                     "CancelAfter",   "Category",
                                                     "Combinatorial", "Culture",
                                                     "Datapoint",     "Description",
                                                     "Explicit",      "FixtureLifeCycle",
                                                     "Ignore",        "LevelOfParallelism",
                                                     "NUnit",         "NonParallelizable",
                                                     "OneTime",       "Order",
                                                     "Pairwise",      "Parallelizable",
                                                     "Platform",      "Property",
                                                     "Range",         "Repeat",
                                                     "Retry",         "Sequential",
                                                     "Set",           "SingleThreaded",
                                                     "TearDown",      "Test",
                                                     "Theory",        "Timeout",
                                                     "Value"},
                .date_arguments = {"Until"}},
  };
}

} // namespace td::frameworks
