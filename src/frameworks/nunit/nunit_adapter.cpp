#include "nunit_adapter.hpp"

#include "common/grouping.hpp"
#include "common/test_case_index.hpp"
#include "filter_match.hpp"
#include "fixture_name_resolver.hpp"
#include "parallelism.hpp"
#include "renamed_fixtures.hpp"
#include "selectors.hpp"
#include "td/assembly/metadata.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/errors.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>

namespace td::frameworks::nunit {

namespace {

// Runs classes under VSTest by their test cases if possible. NUnit reads only the name of a test case, which
// can be a fixture's name. With PreFilter, it builds only the types that are named.
class FixtureRunner final : public ClassRunner {
public:
  FixtureRunner(const FrameworkAdapter& adapter, const Configuration& configuration)
      : ClassRunner(configuration), m_adapter(adapter),
        m_filter(test_config::parse_filter(configuration.filter, "the filter")) {}

  Configuration get_discovery_configuration() const override {
    Configuration unfiltered = test_config::remove_filters(get_configuration());
    unfiltered.settings.set_value("NUnit.ShowInternalProperties", "true");
    // Without a seed, discovery saves one in the output directory.
    if (unfiltered.settings.get_value("NUnit.RandomSeed").empty()) {
      unfiltered.settings.set_value("NUnit.RandomSeed", "1");
    }
    return unfiltered;
  }

  ModuleResult run_classes(const Selection& selection, const HostOperations& host) override {
    if (std::optional<Json> test_cases = make_test_cases(selection, host)) {
      ModuleResult result = host.run_host(get_configuration(), selection, std::move(test_cases));
      // A fixture whose arguments differ in each process no longer has the name that discovery reported.
      const auto is_missing = [&](const TestClass& selected) {
        return std::ranges::find(result.tests, selected.name, &TestResult::class_name) == result.tests.end();
      };
      if (!result.host_failure.empty() || std::ranges::none_of(selection.classes, is_missing)) {
        return result;
      }
    }
    return ClassRunner::run_classes(selection, host);
  }

private:
  std::optional<Json> make_test_cases(const Selection& selection, const HostOperations& host) {
    if (get_configuration().runner != TestRunner::vstest) {
      return std::nullopt;
    }
    if (!m_test_cases) {
      m_test_cases.emplace(host.get_discovered_tests(),
                           *m_adapter.load_name_resolver(get_configuration().assembly));
    }
    return m_test_cases->make_test_cases(
        selection,
        [&](const TestClass& selected_class, const std::vector<ResolvedTest>& tests, Json& test_cases) {
          return append_test_cases(tests, selected_class.selected_methods.empty(), test_cases);
        });
  }

  // No filter applies to test cases, so this returns false unless the user's filter matches all of `tests`.
  bool append_test_cases(const std::vector<ResolvedTest>& tests, bool is_complete_class,
                         Json& test_cases) const {
    std::set<std::string> names;
    for (const auto& [test, identity] : tests) {
      const bool is_excluded =
          evaluate_filter(m_filter, *test, identity, get_configuration().assembly) != FilterMatch::yes;
      if (!identity.is_type || identity.naming != FixtureNaming::type ||
          (is_excluded && !is_explicit(*test)) ||
          identity.class_name.find_first_of("(<,[") != std::string::npos) {
        return false;
      }
      if (is_complete_class) {
        names.insert({identity.class_name, identity.fixture});
      } else {
        names.insert(identity.fixture + "." + identity.method);
      }
    }
    const Json sample = test_config::parse_message(tests.front().test_case->id);
    for (const std::string& name : names) {
      test_cases.push_back(sample);
      test_cases.back()["FullyQualifiedName"] = name;
    }
    return true;
  }

  const FrameworkAdapter& m_adapter;
  test_config::Filter m_filter;
  std::optional<TestCaseIndex> m_test_cases;
};

// Converts the `traits` of a platform test, among which a category is a key with no value.
decltype(TestCase::traits) convert_categories(const decltype(TestCase::traits)& traits) {
  decltype(TestCase::traits) converted;
  for (const auto& [key, value] : traits) {
    if (value.empty() && key != "Explicit") {
      converted.emplace("Category", key);
    } else {
      converted.emplace(key, value);
    }
  }
  return converted;
}

class NunitAdapter final : public FrameworkAdapter {
public:
  NunitAdapter()
      : FrameworkAdapter(
            {.name = "NUnit",
             .assembly_files = {"NUnit3.TestAdapter.dll"},
             .package_prefix = "nunit",
             .conventions = {.reporting_settings = {"NUnit.TestOutputXml"},
                             .cosmetic_settings = {"NUnit.TestOutputXmlFileName"},
                             .reads_settings_file_variable = true},
             // Above AssemblySelectLimit, 2,000 tests by default, the adapter ignores the filter.
             .filter_settings = {"NUnit.AssemblySelectLimit=2147483647", "NUnit.ExplicitMode=None"},
             .method_name_property = "NUnit.MethodName",
             .category_property = "NUnit.TestCategory",
             .category_trait = "Category",
             .result_name_source = ResultNameSource::uid}) {}

  std::string find_exclusive_filter(const Configuration& configuration) const override {
    // NUnit reads Where only in the absence of a filter.
    const std::string where = configuration.settings.get_value("NUnit.Where");
    if (!where.empty() && configuration.filter.empty()) {
      return "NUnit.Where " + where;
    }
    // These change the syntax of filters, or let a filter start explicit tests.
    for (const auto& [setting, value] : {std::pair{"NUnit.UseNUnitFilter", "false"},
                                         {"NUnit.DiscoveryMethod", "Legacy"},
                                         {"NUnit.ExplicitMode", "Relaxed"},
                                         {"RunConfiguration.DesignMode", "true"}}) {
      if (equals_ignoring_case(configuration.settings.get_value(setting), value)) {
        return fmt::format("{}={}", setting, value);
      }
    }
    return "";
  }

  bool has_fail_fast_setting(const Configuration& configuration) const override {
    return equals_ignoring_case(configuration.settings.get_value("NUnit.StopOnError"), "true");
  }

  std::vector<TestCase> discover_platform_tests(const Configuration& configuration,
                                                const platform::Environment& environment,
                                                const DiscoveryFunction& discover) const override {
    std::vector<TestCase> cases = discover(configuration, environment);
    for (TestCase& test : cases) {
      if (!has_class_name(test)) {
        throw UnfilteredRunRequired(
            "the test adapter does not report the class of each test; NUnit3TestAdapter does from version 6");
      }
      test.full_name = test.id;
      test.traits = convert_categories(test.traits);
    }
    return cases;
  }

  std::vector<TestClass> group_by_class(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                        const Configuration& configuration) const override {
    return group_fixtures(cases, resolver, configuration);
  }

  std::string make_class_filter(const Selection& selection) const override {
    return make_fixture_filter(selection);
  }

  Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                               std::size_t processor_count) const override {
    return nunit::read_parallelism(configuration, classes, processor_count);
  }

  void configure_serial_run(Configuration& configuration, const fs::path& directory) const override {
    FrameworkAdapter::configure_serial_run(configuration, directory);
    configuration.settings.remove_element("NUnit.NumberOfTestWorkers");
    if (configuration.runner == TestRunner::vstest) {
      configuration.settings.set_value("NUnit.PreFilter", "true");
    }
  }

  std::unique_ptr<ClassRunner> create_class_runner(const Configuration& configuration) const override {
    return std::make_unique<FixtureRunner>(*this, configuration);
  }

private:
  std::unique_ptr<TestNameResolver> create_name_resolver(const assembly::Metadata& metadata) const override {
    return std::make_unique<FixtureNameResolver>(read_assembly_names(metadata),
                                                 read_renamed_fixtures(metadata));
  }
};

} // namespace

const FrameworkAdapter& get_nunit_adapter() {
  static const NunitAdapter k_instance;
  return k_instance;
}

} // namespace td::frameworks::nunit
