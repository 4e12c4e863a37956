#pragma once

#include "td/assembly/metadata.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/parallelism.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/conventions.hpp"
#include "td/test_config/platform_options.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace td::frameworks {

// The field of a Microsoft.Testing.Platform result that contains the test's full name.
enum class ResultNameSource {
  display_name, // Unless the user has chosen a custom display name.
  uid,
  none // Only discovery maps the uid to a class.
};

// The constant properties of a test framework.
struct FrameworkDescriptor {
  std::string name;
  StringList
      assembly_files; // One of them is in the output directory of each project that uses the framework.
  std::string package_prefix; // The lower-case prefix of its NuGet package ids.
  bool supports_vstest = true;
  bool supports_platform = true;
  test_config::FrameworkConventions conventions;
  // The Name=Value run settings without which a class filter could run more tests than the user's command.
  StringList filter_settings;

  // Under VSTest.
  bool requires_design_mode_discovery = false;
  std::string method_name_property;      // The test case property that contains the method's CLR name.
  std::string category_property;         // The test case property that contains the categories.
  std::string category_trait;            // The name of a category in TestCase::traits.
  StringList discovery_failure_warnings; // A warning that contains one of these means that discovery failed.
  std::string test_failure_suffix;       // A logged error with this suffix only repeats a failed result.

  // Under Microsoft.Testing.Platform.
  ResultNameSource result_name_source = ResultNameSource::display_name;
  platform::Environment recording_variables; // Set in each host that td starts.
};

// A selection to which tests had to be added.
struct ExtendedSelection {
  std::vector<TestClass> classes;
  std::string reason;
};

// Starts a discovery under `configuration`, with the additional variables in `environment`.
using DiscoveryFunction = std::function<std::vector<TestCase>(const Configuration& configuration,
                                                              const platform::Environment& environment)>;

// Contains all that td needs to discover, filter and run the tests of one framework. Adapters are stateless.
// The base class implements the behavior of a framework that follows the conventions of the test runners.
class FrameworkAdapter {
public:
  explicit FrameworkAdapter(FrameworkDescriptor descriptor) : m_descriptor(std::move(descriptor)) {}
  FrameworkAdapter(const FrameworkAdapter&) = delete;
  FrameworkAdapter& operator=(const FrameworkAdapter&) = delete;
  virtual ~FrameworkAdapter() = default;

  const FrameworkDescriptor& get_descriptor() const { return m_descriptor; }

  // Returns the framework's option or setting in `configuration` that cannot be combined with a class filter,
  // or "".
  virtual std::string find_exclusive_filter(const Configuration& configuration) const;
  // Returns true if the framework's option or setting in `configuration` stops the run at the first failure.
  virtual bool has_fail_fast_setting(const Configuration& configuration) const;

  // Returns a resolver for the tests in the file `assembly`. It has no types if that file is unreadable.
  std::unique_ptr<TestNameResolver> load_name_resolver(const fs::path& assembly) const;
  // Returns the tests of a Microsoft.Testing.Platform application, from one or more calls of `discover`.
  // Throws UnfilteredRunRequired if they are unreliable.
  virtual std::vector<TestCase> discover_platform_tests(const Configuration& configuration,
                                                        const platform::Environment& environment,
                                                        const DiscoveryFunction& discover) const;
  // Groups `cases`, which were discovered under ClassRunner::get_discovery_configuration, into the classes
  // that `configuration` runs. Throws UnfilteredRunRequired if no class filter can select them safely.
  virtual std::vector<TestClass> group_by_class(const std::vector<TestCase>& cases,
                                                const TestNameResolver& resolver,
                                                const Configuration& configuration) const;

  // Returns a filter for `selection` in VSTest syntax. If it cannot distinguish two classes, it selects both.
  virtual std::string make_class_filter(const Selection& selection) const;
  // Restricts the options and settings of a Microsoft.Testing.Platform `configuration` to `selection`.
  void apply_platform_selection(Configuration& configuration, const Selection& selection,
                                const TestCaseProvider& get_discovered_tests) const;
  // Restricts `options` to the tests with `uids`, as for a retry.
  virtual void select_by_uid(test_config::PlatformOptions& options, const StringList& uids) const;

  // Returns a superset of `selection` for `dotnet test` if the framework would ignore the user's filter
  // without the additional tests.
  virtual std::optional<ExtendedSelection> extend_selection(const Configuration& configuration,
                                                            const Selection& selection) const;
  // Returns true if the host failure in `result` was caused by the class filter, and not by the tests.
  virtual bool is_selection_failure(const ModuleResult& result) const;

  // Returns which of `classes` run at the same time under `configuration`. Throws Error if an assembly or a
  // configuration file is malformed.
  virtual Parallelism read_parallelism(const Configuration& configuration,
                                       const std::vector<TestClass>& classes,
                                       std::size_t processor_count) const;
  // Makes `configuration` run one test at a time, for a recording. It can write files to `directory`.
  virtual void configure_serial_run(Configuration& configuration, const fs::path& directory) const;
  // The result must not outlive this adapter.
  virtual std::unique_ptr<ClassRunner> create_class_runner(const Configuration& configuration) const;

protected:
  // Throws Error if `metadata` is malformed.
  virtual std::unique_ptr<TestNameResolver> create_name_resolver(const assembly::Metadata& metadata) const;
  // Adds the options that filter `selection` to `configuration`.
  virtual void add_platform_filter(Configuration& configuration, const Selection& selection,
                                   const TestCaseProvider& get_discovered_tests) const;

private:
  FrameworkDescriptor m_descriptor;
};

} // namespace td::frameworks
