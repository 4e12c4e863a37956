#include "mstest_adapter.hpp"

#include "common/data_rows.hpp"
#include "common/test_case_index.hpp"
#include "parallelism.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"

#include <fmt/core.h>

#include <memory>
#include <optional>
#include <set>

namespace td::frameworks::mstest {

namespace {

// Returns the CLR names of the attributes that supply no data rows, or only compile-time constants.
StringList get_constant_attributes() {
  StringList attributes;
  for (const char* name : {"TestMethod", "DataTestMethod", "DataRow", "TestCategory", "Timeout",
                           "Description", "Owner", "Priority", "Retry", "Ignore"}) {
    attributes.push_back(fmt::format("Microsoft.VisualStudio.TestTools.UnitTesting.{}Attribute", name));
  }
  return attributes;
}

// Appends one test case without row data for each method of `tests`, for which MSTest calls the data source.
// Returns false if `filter` may select only some of a method's rows.
bool append_test_cases(const std::vector<ResolvedTest>& tests, const test_config::Filter& filter,
                       Json& test_cases) {
  const auto is_row_data = [](const Json& property) {
    return get_string(get_member(property, "Key"), "Id").starts_with("MSTest.DynamicData");
  };
  std::set<std::string> methods;
  for (const auto& [test, identity] : tests) {
    Json test_case = test_config::parse_message(test->id);
    const bool is_row = !get_test_property(test_case, "MSTest.DynamicData").is_null();
    if (is_row && !filter.parts.empty()) {
      return false;
    }
    if (methods
            .insert(test->full_name +
                    test_config::to_json_text(get_test_property(test_case, "TestCase.ManagedMethod")))
            .second) {
      auto& properties = test_case["Properties"].get_ref<Json::array_t&>();
      std::erase_if(properties, is_row_data);
      test_case["DisplayName"] = is_row ? identity.method : test->display_name;
      test_cases.push_back(std::move(test_case));
    }
  }
  return true;
}

// Runs classes under VSTest by their test cases, unless they have custom rows. Those are serialized only in a
// discovery like the user's.
class DataRowRunner final : public ClassRunner {
public:
  DataRowRunner(const FrameworkAdapter& adapter, const Configuration& configuration)
      : ClassRunner(configuration), m_adapter(adapter),
        m_filter(test_config::parse_filter(configuration.filter, "the filter")) {}

  ModuleResult run_classes(const Selection& selection, const HostOperations& host) override {
    return host.run_host(get_configuration(), selection, make_test_cases(selection, host));
  }

private:
  std::optional<Json> make_test_cases(const Selection& selection, const HostOperations& host) {
    if (!m_rows) {
      m_rows.emplace(get_configuration().assembly, get_constant_attributes());
    }
    if (m_rows->has_custom_rows(selection.classes)) {
      return std::nullopt;
    }
    if (!m_test_cases) {
      m_test_cases.emplace(host.get_discovered_tests(),
                           *m_adapter.load_name_resolver(get_configuration().assembly));
    }
    return m_test_cases->make_test_cases(
        selection, [&](const TestClass&, const std::vector<ResolvedTest>& tests, Json& test_cases) {
          return matches_all_tests(m_filter, tests) && append_test_cases(tests, m_filter, test_cases);
        });
  }

  const FrameworkAdapter& m_adapter;
  test_config::Filter m_filter;
  std::optional<DataRowIndex> m_rows;
  std::optional<TestCaseIndex> m_test_cases;
};

class MsTestAdapter final : public FrameworkAdapter {
public:
  MsTestAdapter()
      : FrameworkAdapter(
            {.name = "MSTest",
             .assembly_files = {"MSTest.TestAdapter.dll",
                                "Microsoft.VisualStudio.TestPlatform.MSTest.TestAdapter.dll"},
             .package_prefix = "mstest",
             .conventions = {.path_settings = {"MSTest.SettingsFile"}, .reads_settings_file_variable = true},
             .category_property = "MSTestDiscoverer.TestCategory",
             .category_trait = "TestCategory",
             .result_name_source = ResultNameSource::none}) {}

  Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                               std::size_t processor_count) const override {
    return mstest::read_parallelism(configuration, classes, processor_count);
  }

  void configure_serial_run(Configuration& configuration, const fs::path& directory) const override {
    Json config = test_config::read_test_config(configuration);
    if (!get_member(config, "mstest").is_object()) {
      FrameworkAdapter::configure_serial_run(configuration, directory);
      return;
    }
    // MSTest rejects run settings if testconfig.json has an "mstest" section.
    config["mstest"]["parallelism"] = {{"enabled", false}};
    write_file(directory / "testconfig.json", test_config::to_json_text(config));
    configuration.options.set_option("config-file", {(directory / "testconfig.json").string()});
  }

  std::unique_ptr<ClassRunner> create_class_runner(const Configuration& configuration) const override {
    if (configuration.runner != TestRunner::vstest) {
      return FrameworkAdapter::create_class_runner(configuration);
    }
    return std::make_unique<DataRowRunner>(*this, configuration);
  }
};

} // namespace

const FrameworkAdapter& get_mstest_adapter() {
  static const MsTestAdapter k_instance;
  return k_instance;
}

} // namespace td::frameworks::mstest
