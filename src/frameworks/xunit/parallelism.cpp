// xUnit runs test collections in parallel, and the classes of one collection one at a time. The command line
// overrides the configuration files, which override the assembly's attributes.

#include "parallelism.hpp"

#include "common/class_attributes.hpp"
#include "td/base/text.hpp"
#include "td/test_config/configuration.hpp"
#include "theory_rows.hpp"

#include <algorithm>
#include <set>

namespace td::frameworks::xunit {

namespace {

constexpr std::string_view k_disable_property = "DisableParallelization";

// Returns the value of the platform option `option`, else of the setting `key`, in lower case.
std::string read_setting(const Configuration& configuration, const char* option, const std::string& key) {
  if (const std::string value = test_config::get_option_value(configuration, option); !value.empty()) {
    return to_lower(value);
  }
  if (const std::string value = configuration.settings.get_value("xUnit." + key); !value.empty()) {
    return to_lower(value);
  }
  for (const Json& config : {get_member(test_config::read_test_config(configuration), "xUnit"),
                             read_runner_config(configuration)}) {
    for (const auto& member : config.items()) {
      if (equals_ignoring_case(member.key(), key)) {
        return to_lower(member.value().is_string() ? member.value().get<std::string>()
                                                   : member.value().dump());
      }
    }
  }
  return {};
}

bool is_parallel(const Configuration& configuration, const Attribute* behavior,
                 const Attribute* parallelization) {
  // CollectionBehavior.CollectionPerAssembly and ParallelMode.None are 0.
  if (behavior != nullptr && (behavior->type.ends_with("`1") || read_integer_argument(*behavior) == 0 ||
                              read_string_argument(*behavior))) {
    return false; // There is one collection, or a custom factory assigns them.
  }
  const std::string mode = read_setting(configuration, "parallel", "ParallelMode");
  const std::string setting = read_setting(configuration, "parallel", "ParallelizeTestCollections");
  if (!mode.empty() || !setting.empty()) {
    return mode != "none" && setting != "false";
  }
  return !is_named_flag_set(behavior, "DisableTestParallelization") &&
         read_named_integer(parallelization, "Mode") != 0;
}

// `setting` is a number, a multiple of `processor_count` such as "1.5x", "default" or "unlimited".
std::size_t parse_thread_count(const std::string& setting, std::size_t processor_count) {
  if (setting.ends_with('x')) {
    const double factor = std::strtod(replace_all(setting, ",", ".").c_str(), nullptr);
    return static_cast<std::size_t>(
        std::max(1.0, std::min(factor * static_cast<double>(processor_count), 1e6)));
  }
  const std::int32_t count = setting == "unlimited" ? -1 : parse_integer(setting).value_or(0);
  return count < 0 ? SIZE_MAX : count == 0 ? processor_count : static_cast<std::size_t>(count);
}

// The definitions of the collections in a test assembly.
struct Collections {
  std::map<std::string, std::string> names; // By the CLR name of the defining type.
  std::set<std::string> exclusive_names;
};

Collections read_collections(const AttributeReader& reader) {
  Collections collections;
  for (const auto& [type, attributes] : reader.read_type_attributes()) {
    if (const Attribute* definition = find_attribute(attributes, "Xunit.CollectionDefinitionAttribute")) {
      const std::string& name = collections.names[type] = read_string_argument(*definition).value_or(type);
      if (is_named_flag_set(definition, k_disable_property)) {
        collections.exclusive_names.insert(name);
      }
    }
  }
  return collections;
}

ClassConstraint find_constraint(const ClassAttributes& attributes, const Collections& collections) {
  const auto disables_parallelism = [](const Attribute& attribute) {
    return attribute.type.starts_with("Xunit.") && is_named_flag_set(&attribute, k_disable_property);
  };
  if (!attributes.is_complete || std::ranges::any_of(attributes.of_types, disables_parallelism) ||
      std::ranges::any_of(attributes.of_methods, disables_parallelism)) {
    return {.is_exclusive = true};
  }
  const Attribute* collection = find_attribute(attributes.of_types, "Xunit.CollectionAttribute");
  if (collection == nullptr) {
    return {};
  }
  const std::optional<std::string> argument = read_string_argument(*collection);
  if (!argument) {
    return {.is_exclusive = true}; // The generic attribute may name any collection.
  }
  const auto defined = collections.names.find(*argument);
  const std::string& name = defined == collections.names.end() ? *argument : defined->second;
  return {name, collections.exclusive_names.contains(name)};
}

} // namespace

Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                             std::size_t processor_count) {
  AttributeReader reader(configuration.assembly);
  const Attributes attributes = reader.read_assembly_attributes();
  const Attribute* behavior = find_attribute(attributes, "Xunit.CollectionBehaviorAttribute");
  const Attribute* parallelization = find_attribute(attributes, "Xunit.v3.ParallelizationAttribute");
  if (!is_parallel(configuration, behavior, parallelization)) {
    return {};
  }
  std::string thread_count = read_setting(configuration, "max-threads", "MaxParallelThreads");
  if (thread_count.empty()) {
    thread_count =
        std::to_string(read_named_integer(parallelization, "MaxThreads")
                           .value_or(read_named_integer(behavior, "MaxParallelThreads").value_or(0)));
  }
  Parallelism parallelism{parse_thread_count(thread_count, processor_count)};
  const Collections collections = read_collections(reader);
  for (const TestClass& test_class : classes) {
    parallelism.constraints[test_class.name] =
        find_constraint(reader.read_class_attributes(test_class.name), collections);
  }
  return parallelism;
}

} // namespace td::frameworks::xunit
