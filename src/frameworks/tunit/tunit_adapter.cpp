#include "tunit_adapter.hpp"

#include "common/grouping.hpp"
#include "parallelism.hpp"
#include "td/assembly/metadata.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/errors.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/platform_options.hpp"
#include "tree_filter.hpp"

#include <map>

namespace td::frameworks::tunit {

namespace {

class UidResolver final : public TestNameResolver {
public:
  using TestNameResolver::TestNameResolver;

  TestIdentity resolve_name(std::string_view full_name) const override {
    constexpr std::string_view k_global_namespace = "<global namespace>.";
    full_name.remove_prefix(full_name.starts_with(k_global_namespace) ? k_global_namespace.size() : 0);
    return TestNameResolver::resolve_name(full_name);
  }

private:
  std::string parse_method_name(std::string_view suffix) const override {
    // The indexes of the class's data row precede the method, and those of the method's data row follow it.
    const std::size_t start = suffix.find_first_not_of("0123456789.");
    if (start != 0 && start != std::string_view::npos && suffix[start - 1] == '.') {
      return std::string(suffix.substr(start, suffix.find_first_of("(<.", start) - start));
    }
    return TestNameResolver::parse_method_name(suffix);
  }
};

class TunitAdapter final : public FrameworkAdapter {
public:
  TunitAdapter()
      : FrameworkAdapter({.name = "TUnit",
                          .assembly_files = {"TUnit.Engine.dll"},
                          .package_prefix = "tunit",
                          .supports_vstest = false,
                          .result_name_source = ResultNameSource::uid,
                          .recording_variables = {{"TUNIT_DISABLE_HTML_REPORTER", "true"},
                                                  {"TUNIT_DISABLE_GITHUB_REPORTER", "true"},
                                                  {"TUNIT_DISABLE_JUNIT_REPORTER", "true"}}}) {}

  bool has_fail_fast_setting(const Configuration& configuration) const override {
    return configuration.options.has_option("fail-fast");
  }

  // TUnit omits explicit tests from discovery only under a filter that also matches other tests, and old
  // versions ignore the filter. In both cases td would select tests that the user's run excludes.
  std::vector<TestCase> discover_platform_tests(const Configuration& configuration,
                                                const platform::Environment& environment,
                                                const DiscoveryFunction& discover) const override {
    const auto discover_with_filter = [&](const std::string& filter, const platform::Environment& variables) {
      Configuration filtered = configuration;
      filtered.options.remove_option("treenode-filter");
      if (!filter.empty()) {
        filtered.options.add_option("treenode-filter", {filter});
      }
      return FrameworkAdapter::discover_platform_tests(filtered, variables, discover);
    };
    const std::string user_filter = configuration.options.get_value("treenode-filter");
    std::vector<TestCase> cases =
        discover_with_filter(user_filter.empty() ? "/**" : user_filter, environment);
    if (!user_filter.empty() && !discover_with_filter("/td.nothing/**", {}).empty()) {
      throw UnfilteredRunRequired("this version of TUnit ignores your filter in test discovery");
    }
    const bool has_explicit =
        MappedFile(configuration.assembly).get_bytes().find("ExplicitAttribute") != std::string_view::npos;
    if (user_filter.empty() && has_explicit && discover_with_filter("", {}).size() == cases.size()) {
      throw UnfilteredRunRequired(
          "TUnit's test discovery does not distinguish explicit tests from the others");
    }
    return cases;
  }

  std::vector<TestClass> group_by_class(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                        const Configuration& /*configuration*/) const override {
    // A uid contains only the types of a class's arguments, and a tree filter does not contain even those.
    return group_test_cases(cases, resolver, FilterKey::type_name);
  }

  Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                               std::size_t processor_count) const override {
    return tunit::read_parallelism(configuration, classes, processor_count);
  }

  void configure_serial_run(Configuration& configuration, const fs::path& /*directory*/) const override {
    configuration.options.set_option("maximum-parallel-tests", {"1"});
  }

private:
  std::unique_ptr<TestNameResolver> create_name_resolver(const assembly::Metadata& metadata) const override {
    return create_uid_resolver(read_assembly_names(metadata));
  }

  void add_platform_filter(Configuration& configuration, const Selection& selection,
                           const TestCaseProvider& get_discovered_tests) const override {
    test_config::PlatformOptions& options = configuration.options;
    if (const auto filter =
            options.has_option("treenode-filter") ? std::nullopt : make_tree_filter(selection)) {
      options.add_option("treenode-filter", {*filter});
      return;
    }
    // Discovery applies the user's filter, so the uids that it reports can replace that filter.
    const std::unique_ptr<TestNameResolver> resolver = load_name_resolver(configuration.assembly);
    std::map<std::string, const TestClass*> selected;
    for (const TestClass& selected_class : selection.classes) {
      selected[selected_class.name] = &selected_class;
    }
    StringList uids;
    for (const TestCase& test : get_discovered_tests()) {
      const TestIdentity identity = resolver->resolve_name(test.full_name);
      if (const auto selected_class = selected.find(identity.class_name);
          selected_class != selected.end() && is_method_selected(*selected_class->second, identity.method)) {
        uids.push_back(test.id);
      }
    }
    if (!uids.empty()) {
      select_by_uid(options, uids);
    }
  }
};

} // namespace

const FrameworkAdapter& get_tunit_adapter() {
  static const TunitAdapter k_instance;
  return k_instance;
}

std::unique_ptr<TestNameResolver> create_uid_resolver(AssemblyNames names) {
  return std::make_unique<UidResolver>(std::move(names));
}

} // namespace td::frameworks::tunit
