#include "theory_runner.hpp"

#include "common/test_case_index.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"
#include "td/test_config/platform_options.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace td::frameworks::xunit {

namespace {

// Returns a `configuration` under which xUnit calls a data source when its theory runs, and not in discovery.
Configuration disable_pre_enumeration(Configuration configuration) {
  if (configuration.runner == TestRunner::vstest) {
    configuration.settings.set_value("xUnit.PreEnumerateTheories", "false");
  } else {
    configuration.options.set_option("pre-enumerate-theories", {"off"});
  }
  return configuration;
}

// The properties of individual theory rows that the user's filter reads.
enum class RowDetail { none, traits, names };

RowDetail get_filtered_row_detail(MajorVersion version, const Configuration& configuration) {
  const test_config::PlatformOptions& options = configuration.options;
  StringList properties = test_config::parse_filter(configuration.filter, "the filter").get_properties();
  std::erase(properties, "fullyqualifiedname");
  if (std::ranges::count(properties, "displayname") > 0 || options.has_option("filter-display-name") ||
      options.has_option("filter-not-display-name") || options.has_option("filter-query") ||
      options.has_option("filter-uid")) {
    return RowDetail::names;
  }
  // Only in xUnit 3 can a row have traits that its method does not have.
  const bool reads_traits =
      !properties.empty() || options.has_option("filter-trait") || options.has_option("filter-not-trait");
  return reads_traits && version == MajorVersion::v3 ? RowDetail::traits : RowDetail::none;
}

// Returns true if pre-enumeration changes the traits that discovery reports under `configuration`.
bool has_row_traits(const Configuration& configuration, const HostOperations& host) {
  const auto discover_traits = [&](const Configuration& variant) {
    std::set<std::pair<std::string, decltype(TestCase::traits)>> traits;
    for (const TestCase& test : host.discover_tests(variant)) {
      traits.emplace(test.full_name, test.traits);
    }
    return traits;
  };
  const Configuration unfiltered = test_config::remove_filters(configuration);
  return discover_traits(unfiltered) != discover_traits(disable_pre_enumeration(unfiltered));
}

// Returns true if an assembly in `directory` may customize discovery. Its code would be missing from a trace
// that skips discovery.
bool has_discovery_extension(const fs::path& directory) {
  return std::ranges::any_of(fs::directory_iterator(directory), [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    if (!name.ends_with(".dll") || !entry.is_regular_file() || name.starts_with("xunit.") ||
        name.starts_with("Microsoft.") || name.starts_with("System.")) {
      return false;
    }
    const MappedFile file(entry.path());
    return std::ranges::any_of(
        std::array{"XunitTestCaseDiscovererAttribute", "TestFrameworkAttribute", "TraitDiscovererAttribute"},
        [&](const char* attribute) { return file.get_bytes().find(attribute) != std::string_view::npos; });
  });
}

// The xUnit 2 test case of a [Fact] or of a complete theory contains only names: the host reads the
// attributes and calls the data source. That of a single row, like any of xUnit 3, contains values from
// another process.
bool append_theory_cases(const std::vector<ResolvedTest>& tests, Json& test_cases) {
  return std::ranges::all_of(tests, [&](const ResolvedTest& test) {
    test_cases.push_back(test_config::parse_message(test.test_case->id));
    return std::ranges::any_of(
        std::array{"XunitTestCaseSerialization", "XunitTestCase"}, [&](const char* id) {
          const std::string serialized = get_string_property(test_cases.back(), id);
          return serialized.starts_with(":F:") || serialized.starts_with("Xunit.Sdk.XunitTheoryTestCase,");
        });
  });
}

class TheoryRunner final : public ClassRunner {
public:
  TheoryRunner(const FrameworkAdapter& adapter, MajorVersion version, const Configuration& configuration)
      : ClassRunner(configuration), m_adapter(adapter), m_version(version),
        m_filter(test_config::parse_filter(configuration.filter, "the filter")),
        m_row_detail(get_filtered_row_detail(version, configuration)) {}

  Configuration get_discovery_configuration() const override {
    return m_row_detail == RowDetail::none ? disable_pre_enumeration(get_configuration())
                                           : get_configuration();
  }

  ModuleResult run_classes(const Selection& selection, const HostOperations& host) override {
    if (!m_rows) {
      m_can_defer_theories = m_row_detail == RowDetail::none || (m_row_detail == RowDetail::traits &&
                                                                 !has_row_traits(get_configuration(), host));
      m_rows.emplace(m_version, get_configuration());
    }
    // Custom rows are serialized only in a discovery like the user's, which calls every class's data sources.
    const bool has_custom_rows = m_rows->has_custom_rows(selection.classes);
    const Configuration configuration = m_can_defer_theories && !has_custom_rows
                                            ? disable_pre_enumeration(get_configuration())
                                            : get_configuration();
    if (m_version == MajorVersion::v3) {
      return run_with_deserializable_test(configuration, selection,
                                          m_rows->add_deserializable_test(selection), host);
    }
    ModuleResult result = host.run_host(configuration, selection,
                                        has_custom_rows ? std::nullopt : make_test_cases(selection, host));
    if (result.host_failure.empty() && std::ranges::none_of(result.tests, is_failure, &TestResult::outcome) &&
        is_pre_enumeration_enabled(get_configuration())) {
      add_empty_theory_failures(result, selection, host.get_discovered_tests());
    }
    return result;
  }

private:
  // The additional test in `extended_classes` enlarges the trace, so unless the user has a filter, it runs
  // only after `selection` alone has failed to deserialize.
  static ModuleResult
  run_with_deserializable_test(const Configuration& configuration, const Selection& selection,
                               const std::optional<std::vector<TestClass>>& extended_classes,
                               const HostOperations& host) {
    if (!extended_classes || configuration.filter.empty()) {
      ModuleResult result = host.run_host(configuration, selection, std::nullopt);
      if (!extended_classes || !has_deserialization_fallback(result)) {
        return result;
      }
    }
    return host.run_host(configuration, {selection.discovered_classes, *extended_classes}, std::nullopt);
  }

  std::optional<Json> make_test_cases(const Selection& selection, const HostOperations& host) {
    if (!m_test_cases) {
      m_has_discovery_extension = has_discovery_extension(get_configuration().assembly.parent_path());
      m_test_cases.emplace(host.get_discovered_tests(), get_resolver());
    }
    return m_test_cases->make_test_cases(
        selection, [&](const TestClass&, const std::vector<ResolvedTest>& tests, Json& test_cases) {
          return !m_has_discovery_extension && matches_all_tests(m_filter, tests) &&
                 append_theory_cases(tests, test_cases);
        });
  }

  // xUnit 2 fails a theory that has no rows if it pre-enumerates them, and reports no result otherwise.
  void add_empty_theory_failures(ModuleResult& result, const Selection& selection,
                                 const std::vector<TestCase>& cases) {
    std::set<std::pair<std::string, std::string>> reported;
    for (const TestResult& test : result.tests) {
      reported.emplace(test.class_name, test.method);
    }
    for (const TestCase& test : cases) {
      if (test.id.find("XunitTheoryTestCase") == std::string::npos) {
        continue;
      }
      const TestIdentity identity = get_resolver().resolve_name(test.full_name);
      const auto selected_class = std::ranges::find(selection.classes, identity.class_name, &TestClass::name);
      if (selected_class != selection.classes.end() && is_method_selected(*selected_class, identity.method) &&
          matches_filter(m_filter, test, identity) &&
          reported.emplace(identity.class_name, identity.method).second) {
        result.tests.push_back({.class_name = identity.class_name,
                                .method = identity.method,
                                .display_name = test.display_name,
                                .outcome = TestOutcome::failed,
                                .started = result.started,
                                .message = "No data found for " + test.full_name});
      }
    }
  }

  const TestNameResolver& get_resolver() {
    if (!m_resolver) {
      m_resolver = m_adapter.load_name_resolver(get_configuration().assembly);
    }
    return *m_resolver;
  }

  const FrameworkAdapter& m_adapter;
  MajorVersion m_version;
  test_config::Filter m_filter;
  RowDetail m_row_detail;
  // The remaining members are set on first use, because a discovery does not need them.
  bool m_can_defer_theories = false;
  bool m_has_discovery_extension = false;
  std::optional<TheoryRows> m_rows;
  std::optional<TestCaseIndex> m_test_cases;
  std::unique_ptr<TestNameResolver> m_resolver;
};

} // namespace

std::unique_ptr<ClassRunner> create_theory_runner(const FrameworkAdapter& adapter, MajorVersion version,
                                                  const Configuration& configuration) {
  return std::make_unique<TheoryRunner>(adapter, version, configuration);
}

} // namespace td::frameworks::xunit
