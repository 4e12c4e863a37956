#include "filter_models.hpp"
#include "mstest/mstest_adapter.hpp"
#include "nunit/nunit_adapter.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/platform_options.hpp"
#include "tunit/tree_filter.hpp"
#include "tunit/tunit_adapter.hpp"
#include "xunit/xunit_adapter.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <random>
#include <set>

using namespace td;
using namespace td::frameworks;
using namespace td::test_config;
using test::ModelTest;

namespace {

constexpr unsigned k_seed_count = 300;

// A random test suite whose names are prefixes and suffixes of each other, and a random selection of its
// tests.
class RandomSuite {
public:
  RandomSuite(unsigned seed, const FrameworkAdapter& adapter)
      : m_adapter(adapter), m_random(seed), m_has_special_names(seed % 2 == 0) {
    StringList namespaces{"N.", "Other.N.", "NN.", "N.Sub.", ""};
    StringList names{"C", "CD", "DC", "C+I", "C+ID", "D", "D+C"};
    if (m_has_special_names) {
      append_strings(names, &adapter == &tunit::get_tunit_adapter()
                                ? StringList{"c"}
                                : StringList{"c", "my tests", "a (b) & c", "x|y=z!"});
    }
    std::set<std::string> classes;
    while (classes.size() < 9) {
      classes.insert(pick_item(namespaces) + pick_item(names));
    }
    for (const std::string& name : classes) {
      add_class(name);
    }
    m_names = {{classes.begin(), classes.end()}, {"M", "MM", "Run"}};
  }

  template <typename Item>
  Item pick_item(const std::vector<Item>& items) {
    return items[m_random() % items.size()];
  }

  // Discovers the tests that `is_in_user_run` accepts, and selects some of them.
  void select_tests(const std::function<bool(const ModelTest&)>& is_in_user_run) {
    m_is_in_user_run = is_in_user_run;
    for (const ModelTest& test : m_tests) {
      if (is_nunit() || is_in_user_run(test)) {
        cases.push_back(
            {.id = test.get_full_name(), .full_name = test.get_full_name(), .method = test.method});
        cases.back().traits.emplace("Category", test.is_slow ? "Slow" : "Quick");
      }
    }
    discovered_classes = m_adapter.group_by_class(cases, TestNameResolver(m_names), configuration);
    for (const TestClass& discovered : discovered_classes) {
      if (selected_classes.empty() || m_random() % 3 == 0) {
        selected_classes.push_back(discovered);
        selected_classes.back().selected_methods = discovered.methods.empty() || m_random() % 4 != 0
                                                       ? StringList{}
                                                       : StringList{pick_item(discovered.methods)};
      }
    }
  }

  void check_run(const std::function<bool(const ModelTest&)>& is_run, bool is_exact) const {
    for (const ModelTest& test : m_tests) {
      CAPTURE(test.get_full_name(), test.is_slow);
      const auto found = std::ranges::find(selected_classes, test.class_name, &TestClass::name);
      const bool is_expected = m_is_in_user_run(test) && found != selected_classes.end() &&
                               is_method_selected(*found, test.method);
      const bool has_run = is_run(test);
      REQUIRE((!m_is_in_user_run(test) ||
               std::ranges::count(discovered_classes, test.class_name, &TestClass::name) == 1));
      REQUIRE((!has_run || m_is_in_user_run(test)));
      REQUIRE((!is_expected || has_run));
      REQUIRE((!is_exact || has_run == is_expected));
    }
  }

  // Names that differ only by case, or that a filter cannot express, can cause additional tests to run.
  bool has_simple_names() const { return !m_has_special_names; }

  Configuration configuration;
  std::vector<TestCase> cases;
  std::vector<TestClass> discovered_classes;
  std::vector<TestClass> selected_classes;

private:
  bool is_nunit() const { return &m_adapter == &nunit::get_nunit_adapter(); }

  void add_class(const std::string& name) {
    StringList arguments{""};
    if (is_nunit()) {
      arguments = pick_item<StringList>({{""},
                                         {""},
                                         {"(1)"},
                                         {"(1)", "(2,\"a.b\")"},
                                         {m_has_special_names ? "(\"/tmp/a=b\")" : "(\"a b\")"}});
    }
    for (const std::string& instance : arguments) {
      for (const char* method : {"M", "MM", "Run"}) {
        ModelTest test{name, name + instance, method, {name + instance}, m_random() % 3 == 0};
        test.suites.push_back(arguments.size() > 1 ? name : name + instance);
        for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
          test.suites.push_back(name.substr(0, dot));
        }
        m_tests.push_back(test);
      }
    }
  }

  const FrameworkAdapter& m_adapter;
  std::mt19937 m_random;
  bool m_has_special_names;
  std::vector<ModelTest> m_tests;
  AssemblyNames m_names;
  std::function<bool(const ModelTest&)> m_is_in_user_run;
};

const StringList k_user_filters{"",
                                "Category!=Slow",
                                "Category=Slow|FullyQualifiedName~N.C",
                                "FullyQualifiedName!~Other&(Category=Slow|FullyQualifiedName~MM)",
                                "FullyQualifiedName!=N.C.M",
                                "FullyQualifiedName=N.C|FullyQualifiedName=NN"};

std::vector<TestClass> make_classes(const StringList& names) {
  std::vector<TestClass> classes;
  for (const std::string& name : names) {
    classes.push_back({name, 1});
  }
  return classes;
}

} // namespace

TEST_CASE("a composed VSTest or NUnit filter runs the selected tests of the user's run") {
  const FrameworkAdapter& adapter = *GENERATE(&xunit::get_v2_adapter(), &nunit::get_nunit_adapter());
  const auto model =
      &adapter == &nunit::get_nunit_adapter() ? test::matches_nunit_filter : test::matches_vstest_filter;
  for (unsigned seed = 0; seed < k_seed_count; ++seed) {
    RandomSuite suite(seed, adapter);
    const std::string user_filter = suite.configuration.filter = suite.pick_item(k_user_filters);
    suite.select_tests([&](const ModelTest& test) { return model(user_filter, test); });
    if (!suite.selected_classes.empty()) {
      const std::string filter = combine_filters(
          user_filter, adapter.make_class_filter({suite.discovered_classes, suite.selected_classes}));
      CAPTURE(seed, filter);
      suite.check_run([&](const ModelTest& test) { return model(filter, test); }, suite.has_simple_names());
    }
  }
}

TEST_CASE("composed xUnit options run the selected tests of the user's run") {
  for (unsigned seed = 0; seed < k_seed_count; ++seed) {
    RandomSuite suite(seed, xunit::get_v3_adapter());
    const StringList user_filter =
        suite.pick_item<StringList>({{},
                                     {"--filter-not-trait", "Category=Slow"},
                                     {"--filter-class", "N.*", "C"},
                                     {"--filter-not-class", "N.C*", "--filter-method", "N*"}});
    suite.configuration.options = PlatformOptions(user_filter, ".");
    suite.select_tests([&](const ModelTest& test) { return test::matches_xunit_options(user_filter, test); });
    if (!suite.selected_classes.empty()) {
      xunit::get_v3_adapter().apply_platform_selection(
          suite.configuration, {suite.discovered_classes, suite.selected_classes}, {});
      const StringList arguments = suite.configuration.options.to_arguments();
      CAPTURE(seed, arguments);
      suite.check_run([&](const ModelTest& test) { return test::matches_xunit_options(arguments, test); },
                      suite.has_simple_names());
    }
  }
}

TEST_CASE("a tree filter is used only where its cross product is the selection") {
  unsigned filter_count = 0;
  for (unsigned seed = 0; seed < 8 * k_seed_count; ++seed) {
    RandomSuite suite(seed, tunit::get_tunit_adapter());
    suite.select_tests([](const ModelTest&) { return true; });
    if (const std::optional<std::string> filter =
            tunit::make_tree_filter({suite.discovered_classes, suite.selected_classes})) {
      CAPTURE(seed, *filter);
      suite.check_run([&](const ModelTest& test) { return test::matches_tree_filter(*filter, test); },
                      suite.has_simple_names());
      ++filter_count;
    }
  }
  CHECK(filter_count > 20);
}

TEST_CASE("TUnit's tests are selected by uid instead of the user's tree filter") {
  Configuration configuration{.options = {{"--treenode-filter", "/*/*/*/A*"}, "."}};
  const std::vector<TestCase> cases{{.id = "1", .full_name = "N.C.A"}, {.id = "2", .full_name = "N.D.A"}};
  tunit::get_tunit_adapter().apply_platform_selection(configuration,
                                                      {make_classes({"N.C", "N.D"}), make_classes({"N.D"})},
                                                      [&]() -> const auto& { return cases; });
  CHECK(configuration.options.to_arguments() == StringList{"--filter-uid", "2"});
}

TEST_CASE("the class filter is combined with the user's --filter, which cannot be repeated") {
  const FrameworkAdapter& adapter = *GENERATE(&mstest::get_mstest_adapter(), &xunit::get_v3_adapter());
  Configuration configuration{.options = {{"--filter=A=1|B=2", "--minimum-expected-tests", "9"}, "."}};
  adapter.apply_platform_selection(configuration, {make_classes({"N.C", "N.D"}), make_classes({"N.C"})}, {});
  CHECK(configuration.options.to_arguments() ==
        StringList{"--filter", "(A=1|B=2)&(FullyQualifiedName~N.C.)"});
}

TEST_CASE("a class that has only explicit NUnit tests is not discovered") {
  const TestNameResolver resolver({.types = {"N.C", "N.Manual"}});
  const std::vector<TestCase> cases{
      {.full_name = "N.C.Runs"},
      {.full_name = "N.Manual.Only", .traits = {{"Explicit", ""}, {"Category", "Manual"}}}};
  Configuration configuration;
  const std::vector<TestClass> discovered_classes =
      nunit::get_nunit_adapter().group_by_class(cases, resolver, configuration);
  REQUIRE(discovered_classes.size() == 1);
  CHECK(discovered_classes.front().name == "N.C");

  configuration.filter = "Category=Manual";
  CHECK_THROWS_WITH(nunit::get_nunit_adapter().group_by_class(cases, resolver, configuration),
                    Catch::Contains("explicit"));
}
