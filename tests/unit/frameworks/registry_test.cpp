#include "support/project_fixture.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/registry.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::frameworks;
using testing::ProjectFixture;

TEST_CASE("a framework is detected from the output directory, else from the packages") {
  ProjectFixture fixture;
  const auto detect_name = [&] { return detect_framework(fixture.target).get_descriptor().name; };
  fixture.target.packages = {"expecto"};
  CHECK(detect_name() == "an unknown framework");
  fixture.target.packages = {"xunit"};
  CHECK(detect_name() == "xUnit 2");
  fixture.target.packages = {"xunit.v3", "xunit.runner.visualstudio"};
  CHECK(detect_name() == "xUnit 3");
  write_file(fixture.root / "tests/bin/MSTest.TestAdapter.dll", "");
  CHECK(detect_name() == "MSTest");
}

TEST_CASE("the fail-fast settings of each framework are recognized") {
  const ProjectFixture fixture;
  CHECK_FALSE(is_fail_fast(fixture.get_configuration()));
  CHECK(is_fail_fast(fixture.get_configuration({"--", "NUnit.StopOnError=true"})));
  fixture.use_platform();
  CHECK(is_fail_fast(fixture.get_configuration({"--stop-on-fail", "on"})));
  CHECK(is_fail_fast(fixture.get_configuration({"--fail-fast"})));
  write_file(fixture.root / "tests/bin/xunit.runner.json", R"({"stopOnFail": true})");
  CHECK(is_fail_fast(fixture.get_configuration()));
}
