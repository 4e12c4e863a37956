// TUnit runs all tests in parallel, except as its attributes restrict them. Their keys, groups and limits
// apply to tests and not to classes, so a class with any of them runs alone.

#include "parallelism.hpp"

#include "common/class_attributes.hpp"
#include "td/test_config/configuration.hpp"

#include <algorithm>
#include <array>

namespace td::frameworks::tunit {

namespace {

bool has_restriction(const Attributes& attributes) {
  return std::ranges::any_of(
      std::array{"TUnit.Core.NotInParallelAttribute", "TUnit.Core.ParallelGroupAttribute",
                 "TUnit.Core.ParallelLimiterAttribute", "TUnit.Core.DependsOnAttribute"},
      [&](const char* type) { return find_attribute(attributes, type) != nullptr; });
}

} // namespace

Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                             std::size_t processor_count) {
  constexpr std::size_t k_default_tests_per_processor = 4;
  AttributeReader reader(configuration.assembly);
  if (has_restriction(reader.read_assembly_attributes())) {
    return {};
  }
  std::string limit = test_config::get_option_value(configuration, "maximum-parallel-tests");
  if (limit.empty()) {
    limit = test_config::get_effective_variable(test_config::get_host_variables(configuration),
                                                "TUNIT_MAX_PARALLEL_TESTS");
  }
  const std::int32_t test_count = parse_integer(limit).value_or(0);
  Parallelism parallelism{test_count > 0 ? static_cast<std::size_t>(test_count)
                                         : processor_count * k_default_tests_per_processor};
  for (const TestClass& test_class : classes) {
    const ClassAttributes declared = reader.read_class_attributes(test_class.name);
    parallelism.constraints[test_class.name].is_exclusive =
        !declared.is_complete || has_restriction(declared.of_types) || has_restriction(declared.of_methods);
  }
  return parallelism;
}

} // namespace td::frameworks::tunit
