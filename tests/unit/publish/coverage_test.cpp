#include "job.hpp"
#include "support/sample_coverage.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

report::Run make_covered_run(CoverageReport coverage = make_sample_coverage()) {
  report::Run run = make_empty_run();
  run.coverage = std::make_shared<CoverageReport>(std::move(coverage));
  return run;
}

} // namespace

TEST_CASE_METHOD(Job, "both CI systems get the uncovered lines, the failed gate and the figures") {
  variables = {{"TF_BUILD", "true"},
               {"GITHUB_ACTIONS", "true"},
               {"GITHUB_OUTPUT", write_input("outputs", "").string()}};
  options.azdo = true;
  options.coverage = directory.get_path() / "lcov.INFO";
  report_run(make_covered_run());
  CHECK_THAT(printed,
             Contains("::warning file=src/Shop/Cart.cs,line=42,endLine=44,title=Coverage::") &&
                 Contains("type=warning;sourcepath=src/Shop/Cart.cs;linenumber=42;") &&
                 Contains("::warning title=Coverage::Coverage is unknown for src/Mail/Mail.csproj") &&
                 Contains("::error title=Coverage::") && Contains("type=error]Diff coverage") &&
                 Contains("variable=line_coverage;isOutput=true]60.0\n"));
  CHECK_THAT(
      read_output("outputs"),
      Contains("line_coverage=60.0\nbranch_coverage=42.8\ndiff_coverage=33.3\ncoverage_complete=false\n"));
  CHECK(read_output("lcov.INFO").starts_with("SF:"));
}

TEST_CASE_METHOD(Job, "the tenth coverage warning counts the remaining ones") {
  variables = {{"GITHUB_ACTIONS", "true"}};
  CoverageReport coverage;
  coverage.diff.assign(12, {"a,b.cs", {{1, LineState::uncovered}}});
  report_run(make_covered_run(coverage));
  CHECK(split(printed, '\n').size() == 10);
  CHECK_THAT(printed, Contains("file=a%2Cb.cs,") && Contains("3 more ranges"));
}

TEST_CASE_METHOD(Job, "a run that ends without coverage leaves no report of an earlier run") {
  options.coverage = write_input("coverage.xml", "earlier");
  report_run(make_empty_run());
  CHECK_FALSE(fs::exists(*options.coverage));
}
