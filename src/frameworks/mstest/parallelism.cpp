// MSTest runs classes in parallel only if the assembly, the run settings or testconfig.json enable it.

#include "parallelism.hpp"

#include "common/class_attributes.hpp"
#include "td/test_config/configuration.hpp"

namespace td::frameworks::mstest {

namespace {

constexpr std::string_view k_parallelize =
    "Microsoft.VisualStudio.TestTools.UnitTesting.ParallelizeAttribute";
constexpr std::string_view k_do_not_parallelize =
    "Microsoft.VisualStudio.TestTools.UnitTesting.DoNotParallelizeAttribute";

// Returns std::nullopt if parallelism is off. A count of 0 stands for the number of processors.
std::optional<std::int32_t> find_worker_count(const Configuration& configuration,
                                              const Attributes& attributes) {
  const Json config =
      get_member(get_member(test_config::read_test_config(configuration), "mstest"), "parallelism");
  if (get_member(config, "enabled") == false || find_attribute(attributes, k_do_not_parallelize) != nullptr) {
    return std::nullopt;
  }
  if (config.is_object()) {
    return parse_integer(get_member(config, "workers").dump()).value_or(0);
  }
  for (const std::string section : {"MSTest.Parallelize", "MSTestV2.Parallelize"}) {
    if (configuration.settings.has_element(section)) {
      return parse_integer(configuration.settings.get_value(section + ".Workers")).value_or(0);
    }
  }
  const Attribute* attribute = find_attribute(attributes, k_parallelize);
  return attribute == nullptr ? std::nullopt
                              : std::optional(read_named_integer(attribute, "Workers").value_or(0));
}

} // namespace

Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                             std::size_t processor_count) {
  AttributeReader reader(configuration.assembly);
  const std::optional<std::int32_t> worker_count =
      find_worker_count(configuration, reader.read_assembly_attributes());
  if (!worker_count) {
    return {};
  }
  Parallelism parallelism{*worker_count > 0 ? static_cast<std::size_t>(*worker_count) : processor_count};
  for (const TestClass& test_class : classes) {
    const ClassAttributes declared = reader.read_class_attributes(test_class.name);
    parallelism.constraints[test_class.name].is_exclusive =
        !declared.is_complete || find_attribute(declared.of_types, k_do_not_parallelize) != nullptr ||
        find_attribute(declared.of_methods, k_do_not_parallelize) != nullptr;
  }
  return parallelism;
}

} // namespace td::frameworks::mstest
