#include "support/sample_run.hpp"
#include "td/report/markdown.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::report;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("the summary reports the results, the reasons and the saved time") {
  Run run = make_sample_run();
  run.modules[0].unjoinable = "your query filter";
  run.modules[0].result->tests[1].duration = Seconds(2);
  const std::string text = render_markdown(run, {});
  CHECK_THAT(text, Catch::StartsWith("## ❌ 1 test failed\n\n1 file changed against `origin/main`. Not "
                                     "selected: 3 of 4 classes, saving about 9.0 s"));
  CHECK_THAT(text, Contains("| 3 | 1 | 1 | 1 | 5.0 s |"));
  CHECK_THAT(text, Contains("```text\nExpected: 3\nActual: 4\n"));
  CHECK_THAT(text, Contains("| tests/Mail.Tests/Mail.Tests.csproj (net10.0) | not selected: no changed file "
                            "affects it |  |  |"));
  CHECK_THAT(text, Contains("| `Shop.CartTests` | net10.0 | Cart.Total() changed, src/Shop/Cart.cs:41 |"));
  CHECK_THAT(text, Contains("using your filter Category!=Integration") &&
                       Contains("cannot combine its class filter with your query filter"));
  CHECK_THAT(text, Contains("|---|--:|\n| `Shop.CartTests.Totals` | 2.0 s |"));
  CHECK_THAT(text, !Contains("Coverage"));
  CHECK_THAT(render_markdown(make_empty_run(), {}), Catch::StartsWith("## ✅ No tests to run"));
}

TEST_CASE("coverage is partial only if some tests did not run") {
  Run run = make_sample_run();
  run.mode = Mode::shadow;
  CHECK_THAT(render_markdown(run, {{"a", {1, 2}}}), Contains("### Coverage\n"));
}

TEST_CASE("markup in test names and output is escaped in the summary") {
  Run run = make_sample_run();
  run.notes = {"<img src=x> [a](b)\n# c"};
  run.modules[0].result->tests = {make_result("A", "`` b | *c*", TestOutcome::failed, "````\n<script>")};
  const std::string text = render_markdown(run, {});
  CHECK_THAT(text, Contains("- &#60;img src=x&#62; &#91;a&#93;(b) &#35; c\n"));
  CHECK_THAT(text, Contains("``` A.`` b | *c* ``` in "));
  CHECK_THAT(text, Contains("`````text\n````\n<script>\n`````\n"));
  CHECK_THAT(text, Contains("| A.&#96;&#96; b &#124; &#42;c&#42; |"));
}

TEST_CASE("the summary stays below GitHub's size limit") {
  const std::string text(5000, '`');
  const ModuleResult result{.tests = {make_result(text, text, TestOutcome::failed, text)}};
  Run run{.notes = std::vector(200, text),
          .uncovered = std::vector(200, text),
          .misses = {200, {text, text, text}}};
  run.modules.assign(
      200, {text, text, {}, ModuleAction::run_classes, text, {{text, true, text}}, {text}, text, result});
  CHECK(render_markdown(run, {200, {text}}).size() < 1'000'000);
}
