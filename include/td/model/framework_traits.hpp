#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace td {

using NameList = std::vector<std::string_view>;

// The attributes with which a framework skips tests. Attribute names include their namespace. An attribute
// that is derived from one of them is not matched, because it can decide at run time.
struct SkipTraits {
  std::string_view namespace_prefix; // The prefix of the full name of every attribute below.
  NameList skip_attributes;          // Each skips the method that it is applied to.
  NameList row_attributes;           // Each adds exactly one data row.
  NameList rowless_attributes;       // These add no test case to a method that has data rows.
  // The name suffixes of the test attributes whose named arguments can skip the method.
  NameList test_attribute_suffixes;
  // The name suffixes of those test attributes that take no data rows, which could override their arguments.
  NameList single_case_attribute_suffixes;
  NameList reason_arguments;    // The named string arguments that skip a test if they are not empty.
  NameList condition_arguments; // The named string arguments that make a skip conditional.
  NameList explicit_arguments;  // The named Boolean arguments that exclude a test unless it is requested.
  // True if the reason and explicit arguments set the same state, so that the later argument wins.
  bool does_explicit_override_reason = false;
  // The name prefixes, without a namespace, of the attributes that skip a test only because of its
  // dependencies or its test configuration, if at all. The runner's own reads are not dependencies.
  NameList deterministic_attribute_prefixes;
  NameList date_arguments; // The named arguments and methods that make a skip end on a date.
};

// All that the tracer, the checksums and the analysis know about one test framework or test platform. Unless
// its comment says otherwise, a type or attribute name has no namespace. A null predicate matches nothing.
struct FrameworkTraits {
  // The name prefixes of all its assemblies. Their properties may expose the version of a test assembly.
  NameList assembly_prefixes;
  // The file name prefixes of the modules that discover and run tests.
  NameList runner_module_prefixes;
  // The file name prefixes of the runner modules that search for their extensions, and never read a test's
  // data.
  NameList infrastructure_module_prefixes;
  // The file name prefixes of the modules that also contain assertions, which test code calls.
  NameList assertion_module_prefixes;

  // The types, and the namespace prefixes, of the code that it generates into a test application to start it.
  NameList startup_types;
  NameList startup_namespace_prefixes;
  // Returns true for a top-level type that its source generator derives from test and hook declarations.
  bool (*is_generated_type)(std::string_view type_namespace, std::string_view type_name) = nullptr;

  // The name suffixes of the attributes, or of their base types, whose targets run around other test classes.
  NameList hook_attribute_suffixes;
  // Returns true for an attribute that has this effect only with the arguments in `value_blob`.
  bool (*is_hook_attribute)(std::string_view attribute_name, std::string_view value_blob) = nullptr;
  // Returns true for an attribute that makes it assign a property from a data source.
  bool (*is_injection_attribute)(std::string_view attribute_name) = nullptr;

  // The name suffixes and the namespaces of the attributes that capture the caller's file path and line.
  NameList position_attribute_suffixes;
  NameList position_attribute_namespaces;

  // The name prefixes of the attributes and interfaces whose type argument is a fixture that classes share.
  NameList shared_fixture_prefixes;
  // The types of which each test gets a separate instance through its class's constructor or a property.
  NameList per_test_types;
  // If a test assembly references one of these, the methods of each test class share one instance.
  NameList shared_instance_assemblies;

  SkipTraits skips;
};

using FrameworkTraitsList = std::span<const FrameworkTraits>;

inline bool contains_name(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

inline bool has_any_prefix(std::span<const std::string_view> prefixes, std::string_view name) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

inline bool has_any_suffix(std::span<const std::string_view> suffixes, std::string_view name) {
  return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

// Returns true if `matches`, which is one of the three functions above, accepts `name` for the member `list`
// of any of `frameworks`.
inline bool is_in_any_framework(FrameworkTraitsList frameworks, NameList FrameworkTraits::* list,
                                bool (*matches)(std::span<const std::string_view>, std::string_view),
                                std::string_view name) {
  return std::ranges::any_of(frameworks,
                             [&](const FrameworkTraits& traits) { return matches(traits.*list, name); });
}

} // namespace td
