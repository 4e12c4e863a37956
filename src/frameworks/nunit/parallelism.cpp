// NUnit runs a fixture beside others only if it, or else its assembly, has a Parallelizable attribute with a
// matching scope. All other fixtures run alone.

#include "parallelism.hpp"

#include "common/class_attributes.hpp"
#include "td/test_config/configuration.hpp"

#include <algorithm>

namespace td::frameworks::nunit {

namespace {

// The flags of NUnit.Framework.ParallelScope.
constexpr std::int32_t k_scope_self = 1;
constexpr std::int32_t k_scope_children = 256;
constexpr std::int32_t k_scope_fixtures = 512;

constexpr std::string_view k_non_parallelizable = "NUnit.Framework.NonParallelizableAttribute";

// Returns the scope that `attributes` declare, which is 0 for NonParallelizable.
std::optional<std::int32_t> find_scope(const Attributes& attributes) {
  if (find_attribute(attributes, k_non_parallelizable) != nullptr) {
    return 0;
  }
  const Attribute* attribute = find_attribute(attributes, "NUnit.Framework.ParallelizableAttribute");
  return attribute == nullptr ? std::nullopt
                              : std::optional(read_integer_argument(*attribute).value_or(k_scope_self));
}

// A setup fixture can make its entire namespace non-parallel.
bool has_serial_setup_fixture(const AttributeReader& reader) {
  return std::ranges::any_of(reader.read_type_attributes(), [](const auto& type) {
    return find_attribute(type.second, "NUnit.Framework.SetUpFixtureAttribute") != nullptr &&
           find_scope(type.second) == 0;
  });
}

} // namespace

Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                             std::size_t processor_count) {
  AttributeReader reader(configuration.assembly);
  const Attributes attributes = reader.read_assembly_attributes();
  const Attribute* level = find_attribute(attributes, "NUnit.Framework.LevelOfParallelismAttribute");
  std::optional<std::int32_t> worker_count =
      parse_integer(configuration.settings.get_value("NUnit.NumberOfTestWorkers"));
  if (worker_count.value_or(-1) < 0) {
    worker_count = level == nullptr ? std::nullopt : read_integer_argument(*level);
  }
  if (has_serial_setup_fixture(reader)) {
    return {};
  }
  Parallelism parallelism{worker_count ? static_cast<std::size_t>(std::max(*worker_count, 1))
                                       : std::max<std::size_t>(processor_count, 2)};
  const bool is_default_parallel =
      (find_scope(attributes).value_or(0) & (k_scope_children | k_scope_fixtures)) != 0;
  bool has_parallel_class = false;
  for (const TestClass& test_class : classes) {
    const ClassAttributes declared = reader.read_class_attributes(test_class.name);
    const std::optional<std::int32_t> scope = find_scope(declared.of_types);
    const bool is_parallel =
        declared.is_complete && find_attribute(declared.of_methods, k_non_parallelizable) == nullptr &&
        (scope ? (*scope & (k_scope_self | k_scope_fixtures)) != 0 : is_default_parallel);
    parallelism.constraints[test_class.name].is_exclusive = !is_parallel;
    has_parallel_class = has_parallel_class || is_parallel;
  }
  return has_parallel_class ? parallelism : Parallelism();
}

} // namespace td::frameworks::nunit
