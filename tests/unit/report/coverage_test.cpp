#include "support/sample_coverage.hpp"
#include "support/sample_run.hpp"
#include "td/report/console.hpp"
#include "td/report/coverage.hpp"
#include "td/report/coverage_formats.hpp"
#include "td/report/markdown.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("a Cobertura file has the totals of the known projects, and can be read back") {
  SuiteCoverage suite = make_sample_coverage().suite;
  suite.shard_indexes = {2};
  suite.shard_count = 3;
  const std::string xml = report::render_cobertura(suite, "/repo", {});
  const report::Coverage totals = report::read_coverage(xml, "");
  CHECK(totals.lines == CoverageRatio{3, 5});
  CHECK(totals.branches == CoverageRatio{3, 7});
  CHECK_THAT(xml, Contains("<source>/repo</source>") &&
                      Contains(R"(name="Shop.Item" filename="src/Shop/Cart.cs")") &&
                      Contains(R"x(number="41" hits="1" branch="true" condition-coverage="60% (3/5)")x"));

  REQUIRE(report::is_cobertura(xml));
  const SuiteCoverage parsed = report::read_cobertura(xml);
  CHECK(parsed.files.size() == 1);
  CHECK(parsed.files.at("src/Shop/Cart.cs").lines == suite.files.at("src/Shop/Cart.cs").lines);
  CHECK(parsed.unknown_projects == suite.unknown_projects);
  CHECK(parsed.unknown_files == suite.unknown_files);
  CHECK(parsed.shard_indexes == suite.shard_indexes);
  CHECK_THROWS_WITH(report::read_cobertura("<coverage />"), Contains("only the Cobertura files"));
  CHECK_THROWS_WITH(report::read_cobertura(replace_all(xml, "src/Shop", "..")), Contains("Cart.cs"));
  CHECK_FALSE(report::is_cobertura("<?xml version=\"1.0\"?><TestRun><coverage /></TestRun>"));
}

TEST_CASE("an LCOV file has a record for each line and each outcome") {
  CHECK(replace_all(report::render_lcov(make_sample_coverage().suite), "\n", " ") ==
        "SF:src/Shop/Cart.cs BRDA:41,0,0,1 BRDA:41,0,1,0 BRDA:41,1,2,1 BRDA:41,1,3,1 BRDA:41,1,4,0 "
        "BRDA:44,0,0,- BRDA:44,0,1,- BRF:7 BRH:3 DA:40,1 DA:41,1 DA:42,0 DA:44,0 DA:60,1 LF:5 LH:3 "
        "end_of_record ");
}

TEST_CASE("the console and the summary have the figures, the uncovered lines and the unknown projects") {
  report::Run run = make_sample_run();
  run.coverage = std::make_shared<CoverageReport>(make_sample_coverage());
  for (const std::string& text : {report::render_summary(run, {}), report::render_markdown(run, {})}) {
    CHECK_THAT(text, Contains("lines 60.0% (3 of 5), branches 42.8% (3 of 7)") &&
                         Contains("33.3% (1 of 3); another 1 changed line is unknown") &&
                         Contains("src/Shop/Cart.cs:42-44\n") && Contains("below the minimum of 80%") &&
                         Contains("src/Mail/Mail.csproj: SendTests is untraceable"));
  }
}
