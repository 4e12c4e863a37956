#include "td/frameworks/adapter.hpp"

#include "common/class_filter.hpp"
#include "common/grouping.hpp"
#include "td/assembly/image.hpp"
#include "td/base/error.hpp"
#include "td/frameworks/errors.hpp"
#include "td/test_config/filter.hpp"

namespace td::frameworks {

std::string FrameworkAdapter::find_exclusive_filter(const Configuration& /*configuration*/) const {
  return "";
}

bool FrameworkAdapter::has_fail_fast_setting(const Configuration& /*configuration*/) const {
  return false;
}

std::unique_ptr<TestNameResolver> FrameworkAdapter::load_name_resolver(const fs::path& assembly) const {
  try {
    const MappedFile file(assembly);
    return create_name_resolver(assembly::Image(file.get_bytes()).get_metadata());
  } catch (const Error&) {
    // The test runner reports an assembly that is missing or malformed.
    return std::make_unique<TestNameResolver>();
  }
}

std::unique_ptr<TestNameResolver>
FrameworkAdapter::create_name_resolver(const assembly::Metadata& metadata) const {
  return std::make_unique<TestNameResolver>(read_assembly_names(metadata));
}

std::vector<TestCase> FrameworkAdapter::discover_platform_tests(const Configuration& configuration,
                                                                const platform::Environment& environment,
                                                                const DiscoveryFunction& discover) const {
  std::vector<TestCase> cases = discover(configuration, environment);
  for (TestCase& test : cases) {
    if (!has_class_name(test)) {
      throw UnfilteredRunRequired("the test adapter does not report the class of each test");
    }
    if (m_descriptor.result_name_source == ResultNameSource::uid) {
      test.full_name = test.id;
    }
  }
  return cases;
}

std::vector<TestClass> FrameworkAdapter::group_by_class(const std::vector<TestCase>& cases,
                                                        const TestNameResolver& resolver,
                                                        const Configuration& /*configuration*/) const {
  return group_test_cases(cases, resolver, FilterKey::full_name);
}

std::string FrameworkAdapter::make_class_filter(const Selection& selection) const {
  return make_substring_filter(selection);
}

void FrameworkAdapter::apply_platform_selection(Configuration& configuration, const Selection& selection,
                                                const TestCaseProvider& get_discovered_tests) const {
  // The minimum applies to the unfiltered module. td checks instead that each selected class has a result.
  configuration.options.remove_option("minimum-expected-tests");
  configuration.settings.apply_overrides(m_descriptor.filter_settings);
  add_platform_filter(configuration, selection, get_discovered_tests);
}

void FrameworkAdapter::add_platform_filter(Configuration& configuration, const Selection& selection,
                                           const TestCaseProvider& /*get_discovered_tests*/) const {
  test_config::PlatformOptions& options = configuration.options;
  options.set_option(
      "filter", {test_config::combine_filters(options.get_value("filter"), make_class_filter(selection))});
}

void FrameworkAdapter::select_by_uid(test_config::PlatformOptions& options, const StringList& uids) const {
  options.remove_option("treenode-filter");
  options.set_option("filter-uid", uids);
}

std::optional<ExtendedSelection> FrameworkAdapter::extend_selection(const Configuration& /*configuration*/,
                                                                    const Selection& /*selection*/) const {
  return std::nullopt;
}

bool FrameworkAdapter::is_selection_failure(const ModuleResult& /*result*/) const {
  return false;
}

Parallelism FrameworkAdapter::read_parallelism(const Configuration& /*configuration*/,
                                               const std::vector<TestClass>& /*classes*/,
                                               std::size_t /*processor_count*/) const {
  return {};
}

void FrameworkAdapter::configure_serial_run(Configuration& configuration,
                                            const fs::path& /*directory*/) const {
  configuration.settings.set_value("RunConfiguration.DisableParallelization", "true");
}

std::unique_ptr<ClassRunner> FrameworkAdapter::create_class_runner(const Configuration& configuration) const {
  return std::make_unique<ClassRunner>(configuration);
}

} // namespace td::frameworks
