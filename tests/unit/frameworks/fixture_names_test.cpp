#include "filter_models.hpp"
#include "mstest/mstest_adapter.hpp"
#include "nunit/fixture_name_resolver.hpp"
#include "nunit/nunit_adapter.hpp"
#include "nunit/renamed_fixtures.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/errors.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "tunit/tunit_adapter.hpp"
#include "xunit/xunit_adapter.hpp"

#include <catch2/catch.hpp>

#include <map>

using namespace td;
using namespace td::frameworks;
using test::ModelTest;

namespace {

nunit::FixtureNameResolver make_resolver(const StringList& plain_classes,
                                         const std::vector<nunit::FixtureType>& renamed_types) {
  StringList names = plain_classes;
  for (const nunit::FixtureType& type : renamed_types) {
    names.push_back(type.name);
  }
  return {{names, {"Run", "Other"}}, nunit::RenamedFixtures{renamed_types, {"", "N.", "N.Sub."}}};
}

} // namespace

TEST_CASE("a renamed NUnit fixture is identified as its class") {
  const nunit::FixtureNameResolver resolver =
      make_resolver({"N.Plain"}, {{"N.A", "N.", {"Run"}, {"Friendly name", "Plain.v2", "Shared"}},
                                  {"N.B", "N.", {"Other"}, {"Shared"}},
                                  {"N.Computed", "N.", {"Run"}, {}, true},
                                  {"N.Sub.C", "N.Sub.", {"Run", "Other"}, {}, true},
                                  {"N.Sub.D", "N.Sub.", {"Run"}, {}, true},
                                  {"External", "", {}, {}, false, true}});
  const auto [full_name, expected_class] =
      GENERATE(table<std::string, std::string>({{"N.Plain.Run", "N.Plain"},
                                                {"N.Friendly name.Run(1.5)", "N.A"},
                                                {"N.Plain.v2.Run", "N.A"},
                                                {"N.Shared.Run", "N.A"},
                                                {"N.Shared.Other", "N.B"},
                                                {"N.client a.b.Run", "N.Computed"},
                                                {"N.secret.custom name", "N.Computed"},
                                                {"N.Sub.secret.Other", "N.Sub.C"},
                                                {"N.Sub.secret.Run", "N.Sub.<renamed fixtures>"},
                                                {"secret.Inherited", "External"}}));
  CAPTURE(full_name);
  CHECK(resolver.resolve_name(full_name).class_name == expected_class);
}

TEST_CASE("NUnit selectors contain no fixture argument, and still match if the arguments change") {
  const nunit::FixtureNameResolver resolver =
      make_resolver({"N.C", "N.Lone", "N.LoneToo", "N.Many", "N.Generic`1", "N.Sub.C"},
                    {{"N.Renamed", "N.", {"Run"}, {"Friendly name"}},
                     {"N.Word", "N.", {"Run"}, {"LoneAlias"}},
                     {"N.Computed", "N.", {"Run"}, {}, true}});
  const auto make_tests = [](const std::string& argument) {
    std::vector<ModelTest> tests;
    for (const auto& [class_name, fixture] :
         std::multimap<std::string, std::string>{{"N.C", "N.C"},
                                                 {"N.Sub.C", "N.Sub.C"},
                                                 {"N.Lone", "N.Lone(ARGUMENT)"},
                                                 {"N.LoneToo", "N.LoneToo(\"ARGUMENT\")"},
                                                 {"N.Many", "N.Many(1,ARGUMENT)"},
                                                 {"N.Many", "N.Many(2,ARGUMENT)"},
                                                 {"N.Generic`1", "N.Generic<Int32>(ARGUMENT)"},
                                                 {"N.Renamed", "N.Friendly name"},
                                                 {"N.Word", "N.LoneAlias"},
                                                 {"N.Computed", "N.client ARGUMENT"}}) {
      const std::string name = replace_all(fixture, "ARGUMENT", argument);
      tests.push_back(
          {class_name, name, "Run", {name, "N", class_name == "N.Many" ? class_name : name}, false});
    }
    return tests;
  };
  std::vector<TestCase> cases;
  for (const ModelTest& test : make_tests("secret")) {
    cases.push_back({.full_name = test.get_full_name(), .method = test.method});
  }
  const std::vector<TestClass> discovered_classes =
      nunit::get_nunit_adapter().group_by_class(cases, resolver, {});
  REQUIRE(discovered_classes.size() == 9);
  for (const TestClass& discovered : discovered_classes) {
    CHECK_THAT(discovered.name + join(discovered.selectors, "") + join(discovered.methods, ""),
               !Catch::Contains("secret"));
    const std::string filter =
        nunit::get_nunit_adapter().make_class_filter({discovered_classes, {discovered}});
    for (const ModelTest& test : make_tests("changed")) {
      CAPTURE(filter, test.get_full_name());
      CHECK(test::matches_nunit_filter(filter, test) == (test.class_name == discovered.name));
    }
  }
}

TEST_CASE("arguments in the class names of another framework require an unfiltered run") {
  const std::string full_name = GENERATE("N.C(secret).Run", "N.Unknown(secret).Run");
  const TestNameResolver resolver({{"N.C"}, {"Run"}});
  for (const FrameworkAdapter* adapter :
       {&xunit::get_v2_adapter(), &xunit::get_v3_adapter(), &mstest::get_mstest_adapter()}) {
    CHECK_THROWS_AS(adapter->group_by_class({{.full_name = full_name}}, resolver, {}), UnfilteredRunRequired);
  }
}

TEST_CASE("full names are resolved to their classes and methods") {
  const TestNameResolver resolver(
      {.types = {"N.C", "N.C+I", "N.G", "N.G`1", "N.G`2", "N.G`1+I", "N.my (odd), tests"}});
  const auto [full_name, class_name, method] = GENERATE(
      table<std::string, std::string, std::string>({{"N.C.M", "N.C", "M"},
                                                    {"N.C+I.M(1.5,\"a.b\")", "N.C+I", "M"},
                                                    {"N.C.takes 1.5 seconds", "N.C", "takes 1.5 seconds"},
                                                    {"N.C(\"a).\",2.5).M", "N.C", "M"},
                                                    {"N.G.M", "N.G", "M"},
                                                    {"N.G<List<String>>.M", "N.G`1", "M"},
                                                    {"N.G<Int32,Dictionary<A,B>>(1).M", "N.G`2", "M"},
                                                    {"N.G<Int32>+I.M", "N.G`1+I", "M"},
                                                    {"N.my (odd)\\, tests.M", "N.my (odd), tests", "M"},
                                                    {"N.Renamed.M(1.5)", "N.Renamed", "M"}}));
  CAPTURE(full_name);
  CHECK(resolver.resolve_name(full_name).class_name == class_name);
  CHECK(resolver.resolve_name(full_name).method == method);
  CHECK(resolver.resolve_name(full_name).is_type == (class_name != "N.Renamed"));
}

TEST_CASE("a TUnit uid is resolved without its row indexes") {
  const std::string uid =
      GENERATE("<global namespace>.Top(System.Int32).1.1.M(System.String).1.2.0", ".Top.1.1.M.1.1.0");
  const TestIdentity identity = tunit::create_uid_resolver({.types = {"Top"}})->resolve_name(uid);
  CHECK(identity.class_name == "Top");
  CHECK(identity.method == "M");
  CHECK(identity.is_type);
}
