#include "xunit_adapter.hpp"

#include "common/class_filter.hpp"
#include "parallelism.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/platform_options.hpp"
#include "theory_rows.hpp"
#include "theory_runner.hpp"

#include <algorithm>
#include <memory>
#include <optional>

namespace td::frameworks::xunit {

namespace {

FrameworkDescriptor make_descriptor(MajorVersion version) {
  const bool is_v2 = version == MajorVersion::v2;
  return {.name = is_v2 ? "xUnit 2" : "xUnit 3",
          .assembly_files = {is_v2 ? "xunit.core.dll" : "xunit.v3.core.dll"},
          .package_prefix = is_v2 ? "xunit" : "xunit.v3",
          .supports_platform = !is_v2,
          .conventions = {.reporting_option_prefixes = {"xunit-diagnostics", "xunit-info",
                                                        "xunit-internal-diagnostics"}},
          // Old adapters serialize their test cases only for an IDE.
          .requires_design_mode_discovery = is_v2,
          .discovery_failure_warnings = {"Exception discovering tests", "Exception during discovery"},
          .test_failure_suffix = "[FAIL]"};
}

StringList escape_filter_names(StringList names) {
  for (std::string& name : names) {
    name = replace_all(replace_all(name, "&", "&#x26;"), "*", "&#x2A;");
  }
  return names;
}

// Returns the full names of the methods that `selection` excludes from its classes.
StringList get_excluded_methods(const Selection& selection) {
  StringList methods;
  for (const TestClass& selected_class : selection.classes) {
    const auto discovered =
        selected_class.selected_methods.empty()
            ? selection.discovered_classes.end()
            : std::ranges::find(selection.discovered_classes, selected_class.name, &TestClass::name);
    for (const std::string& method :
         discovered == selection.discovered_classes.end() ? StringList{} : discovered->methods) {
      if (!is_method_selected(selected_class, method)) {
        methods.push_back(get_filter_names(selected_class).front() + "." + method);
      }
    }
  }
  return methods;
}

class XunitAdapter final : public FrameworkAdapter {
public:
  explicit XunitAdapter(MajorVersion version)
      : FrameworkAdapter(make_descriptor(version)), m_version(version) {}

  std::string find_exclusive_filter(const Configuration& configuration) const override {
    const test_config::PlatformOptions& options = configuration.options;
    return options.has_option("filter-query")
               ? "--filter-query " + join(options.get_values("filter-query"), " ")
               : "";
  }

  bool has_fail_fast_setting(const Configuration& configuration) const override {
    return equals_ignoring_case(test_config::get_option_value(configuration, "stop-on-fail"), "on") ||
           equals_ignoring_case(configuration.settings.get_value("xUnit.StopOnFail"), "true") ||
           get_member(get_member(test_config::read_test_config(configuration), "xUnit"), "stopOnFail") ==
               true ||
           get_member(read_runner_config(configuration), "stopOnFail") == true;
  }

  std::optional<ExtendedSelection> extend_selection(const Configuration& configuration,
                                                    const Selection& selection) const override {
    if (configuration.filter.empty() || !can_ignore_selection(m_version, configuration)) {
      return std::nullopt;
    }
    std::optional<std::vector<TestClass>> classes =
        TheoryRows(m_version, configuration).add_deserializable_test(selection);
    if (!classes) {
      return std::nullopt;
    }
    return ExtendedSelection{
        std::move(*classes),
        "xUnit 3 ignores your filter if none of the selected test cases can be deserialized"};
  }

  bool is_selection_failure(const ModuleResult& result) const override {
    return has_deserialization_fallback(result);
  }

  Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                               std::size_t processor_count) const override {
    return xunit::read_parallelism(configuration, classes, processor_count);
  }

  void configure_serial_run(Configuration& configuration, const fs::path& directory) const override {
    if (configuration.runner == TestRunner::vstest) {
      FrameworkAdapter::configure_serial_run(configuration, directory);
    } else {
      configuration.options.set_option("parallel", {"none"});
    }
  }

  std::unique_ptr<ClassRunner> create_class_runner(const Configuration& configuration) const override {
    return create_theory_runner(*this, m_version, configuration);
  }

private:
  void add_platform_filter(Configuration& configuration, const Selection& selection,
                           const TestCaseProvider& get_discovered_tests) const override {
    test_config::PlatformOptions& options = configuration.options;
    // xUnit rejects its native filter options together with a filter in VSTest syntax.
    if (options.has_option("filter")) {
      FrameworkAdapter::add_platform_filter(configuration, selection, get_discovered_tests);
      return;
    }
    // Class filters are ORed, so a second would widen the user's. Exclusions always subtract.
    if (!options.has_option("filter-class")) {
      options.add_option("filter-class", escape_filter_names(get_filter_names(selection.classes)));
    } else if (const StringList others = get_unselected_names(selection); !others.empty()) {
      options.add_option("filter-not-class", escape_filter_names(others));
    }
    // A method filter would be ANDed with the class filter, and so would also restrict the other classes.
    if (const StringList methods = get_excluded_methods(selection); !methods.empty()) {
      options.add_option("filter-not-method", escape_filter_names(methods));
    }
  }

  MajorVersion m_version;
};

} // namespace

const FrameworkAdapter& get_v2_adapter() {
  static const XunitAdapter k_instance(MajorVersion::v2);
  return k_instance;
}

const FrameworkAdapter& get_v3_adapter() {
  static const XunitAdapter k_instance(MajorVersion::v3);
  return k_instance;
}

} // namespace td::frameworks::xunit
