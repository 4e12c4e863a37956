#include "mstest/mstest_adapter.hpp"
#include "nunit/nunit_adapter.hpp"
#include "td/test_config/configuration.hpp"
#include "tunit/tunit_adapter.hpp"
#include "xunit/xunit_adapter.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::frameworks;

namespace {

constexpr std::size_t k_processor_count = 4;

// Copies the fixture assemblies, so that a test can put configuration files beside them.
struct ParallelismFixture {
  ParallelismFixture() {
    for (const char* name : {"Parallel.dll", "ParallelBase.dll"}) {
      fs::copy(fs::path(TD_BINARY_DIR "/tests") / name, directory.get_path());
    }
    configuration.assembly = directory.get_path() / "Parallel.dll";
  }

  Parallelism read_parallelism(const FrameworkAdapter& adapter) const {
    return adapter.read_parallelism(configuration, classes, k_processor_count);
  }

  std::set<std::string> find_exclusive_classes(const FrameworkAdapter& adapter) const {
    std::set<std::string> names;
    for (const auto& [name, constraint] : read_parallelism(adapter).constraints) {
      if (constraint.is_exclusive) {
        names.insert(name);
      }
    }
    return names;
  }

  TemporaryDirectory directory;
  Configuration configuration;
  std::vector<TestClass> classes{{"Plain"}, {"Inherited"}, {"Exclusive"}, {"Unknown"}};
};

} // namespace

TEST_CASE_METHOD(ParallelismFixture,
                 "a class runs alone if its framework's attribute says so, or if it is not found") {
  for (const FrameworkAdapter* adapter : {&xunit::get_v2_adapter(), &nunit::get_nunit_adapter(),
                                          &mstest::get_mstest_adapter(), &tunit::get_tunit_adapter()}) {
    INFO(adapter->get_descriptor().name);
    CHECK(find_exclusive_classes(*adapter) == std::set<std::string>{"Exclusive", "Unknown"});
  }
}

TEST_CASE_METHOD(ParallelismFixture,
                 "xUnit's collections are inherited, and its settings override its attributes") {
  const FrameworkAdapter& adapter = xunit::get_v3_adapter();
  CHECK(read_parallelism(adapter).constraints.at("Inherited").group == "database");
  CHECK(read_parallelism(adapter).constraints.at("Plain").group.empty());
  CHECK(read_parallelism(adapter).max_class_count == 5);
  write_file(directory.get_path() / "xunit.runner.json", "\xEF\xBB\xBF{\"maxParallelThreads\": \"1.5x\"}");
  CHECK(read_parallelism(adapter).max_class_count == 6);
  configuration.settings.set_value("xUnit.MaxParallelThreads", "2");
  CHECK(read_parallelism(adapter).max_class_count == 2);
  write_file(directory.get_path() / "xunit.runner.json", R"({"parallelizeTestCollections": false})");
  CHECK(read_parallelism(adapter).max_class_count == 1);
  configuration.options.set_option("parallel", {"collections"});
  CHECK(read_parallelism(adapter).max_class_count == 2);
}

TEST_CASE_METHOD(ParallelismFixture, "the worker settings of NUnit, MSTest and TUnit limit the classes") {
  CHECK(read_parallelism(nunit::get_nunit_adapter()).max_class_count == k_processor_count);
  CHECK(read_parallelism(mstest::get_mstest_adapter()).max_class_count == 3);
  configuration.settings.apply_overrides({"NUnit.NumberOfTestWorkers=0", "MSTest.Parallelize.Workers=7"});
  configuration.options.set_option("maximum-parallel-tests", {"2"});
  CHECK(read_parallelism(nunit::get_nunit_adapter()).max_class_count == 1);
  CHECK(read_parallelism(mstest::get_mstest_adapter()).max_class_count == 7);
  CHECK(read_parallelism(tunit::get_tunit_adapter()).max_class_count == 2);
}

TEST_CASE_METHOD(ParallelismFixture, "NUnit and MSTest are serial unless the tests opt in") {
  configuration.assembly.replace_filename("ParallelBase.dll");
  classes = {{"DatabaseBase"}};
  CHECK(read_parallelism(nunit::get_nunit_adapter()).max_class_count == 1);
  CHECK(read_parallelism(mstest::get_mstest_adapter()).max_class_count == 1);
  CHECK(read_parallelism(xunit::get_v2_adapter()).max_class_count == k_processor_count);
  classes.push_back({"OptedIn"});
  CHECK(find_exclusive_classes(nunit::get_nunit_adapter()) == std::set<std::string>{"DatabaseBase"});
}
