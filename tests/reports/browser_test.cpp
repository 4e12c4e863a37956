// Opens the HTML report in headless Chromium, drives it with a script, and checks the visible text.

#include "support/sample_coverage.hpp"
#include "support/sample_run.hpp"
#include "td/base/text.hpp"
#include "td/platform/host_info.hpp"
#include "td/platform/process.hpp"
#include "td/report/html.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Lines = std::vector<std::string>;

namespace {

constexpr std::string_view k_helpers = R"js(
  const seen = [];
  const all = selector => [...document.querySelectorAll(selector)];
  const see = selector => seen.push(all(selector).filter(node => node.checkVisibility()).map(node => node.textContent).join("|"));
  const type = text => {
    all("#search")[0].value = text;
    all("#search")[0].dispatchEvent(new Event("input"));
  };
)js";

// Opens the report of `run`, executes the JavaScript `steps`, and returns the values that they appended to
// `seen`.
Lines run_in_browser(const report::Run& run, const std::string& steps) {
  const TemporaryDirectory directory;
  write_file(directory.get_path() / "report.html",
             render_html(run) + "<script>{" + std::string(k_helpers) + steps +
                 "document.documentElement.replaceChildren(`SEEN\\n${seen.join('\\n')}\\nSEEN`);}</script>");
  platform::Command command{"chromium",
                            {"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                             "--disable-background-networking", "--disable-component-update",
                             "--disable-sync",
                             "--user-data-dir=" + (directory.get_path() / "profile").string(), "--dump-dom",
                             "file://" + (directory.get_path() / "report.html").string()}};
  if (platform::get_user_name() == "root") {
    command.arguments.emplace_back("--no-sandbox"); // Chromium does not start as root without it.
  }
  const std::string output = platform::run_process(command).output;
  INFO(output.substr(0, 2000));
  const std::size_t start = output.find("SEEN\n");
  REQUIRE(start != std::string::npos);
  return split(output.substr(start + 5, output.rfind("\nSEEN") - start - 5), '\n');
}

} // namespace

TEST_CASE("the page shows failures first, reasons and time, and can be searched") {
  CHECK(run_in_browser(make_sample_run(), R"js(
          see("h1"); see(".state"); see("pre"); see("#legend > span");
          seen.push(all(".total > div").map(part => Math.round(100 * part.offsetWidth / part.parentNode.offsetWidth)));
          type("ACTUAL cart"); see(".name");
          type("nowhere"); see("#count");
          type("cart.cs"); all("#views button")[1].click(); see("#rows small");
          seen.push(performance.getEntriesByType("resource").length);
        )js") ==
        Lines{"1 test failed", "failed|skipped|passed", "Expected: 3",
              "Actual: 4|   at Shop.CartTests.Totals() in /repo/tests/Shop.Tests/CartTests.cs:line 17",
              "Run: 750 ms|Not selected: 9.0 s, as recorded", "8,92", "Shop.CartTests.Totals",
              "Nothing to show",
              "Cart.Total() changed, src/Shop/Cart.cs:41 · tests/Shop.Tests/Shop.Tests.csproj (net10.0)",
              "0"});
}

TEST_CASE("markup in a test's name or output stays text") {
  const std::string markup = "</script><img src=x><!--<script>{{data}}";
  report::Run run = make_sample_run();
  run.notes = {markup};
  run.modules[0].result->tests = {make_result("", markup, TestOutcome::failed, markup)};
  const std::string expected_text = "&lt;/script&gt;&lt;img src=x&gt;&lt;!--&lt;script&gt;{{data}}";
  CHECK(
      run_in_browser(
          run,
          "see('.name'); see('pre'); all('summary')[0].click(); see('li'); seen.push(all('img').length);") ==
      Lines{expected_text, expected_text, expected_text, "0"});
}

TEST_CASE("50,000 tests are paginated, and the search covers all pages") {
  report::Run run = make_sample_run();
  std::vector<TestResult>& tests = run.modules[0].result->tests;
  tests.clear();
  for (int index = 1; index <= 50'000; ++index) {
    tests.push_back(make_result("Big", "Case" + std::to_string(index),
                                index == 50'000 ? TestOutcome::timeout : TestOutcome::passed));
  }
  CHECK(run_in_browser(
            run, "see('.row:first-child .name'); see('#count'); all('#more')[0].click(); see('#count'); "
                 "type('case49999'); see('.name');") ==
        Lines{"Big.Case50000", "Showing 200 of 50,000", "Showing 400 of 50,000", "Big.Case49999"});
}

TEST_CASE("with nothing run, the page shows why each class was not selected") {
  CHECK(run_in_browser(make_empty_run(), "see('h1'); see('.state, .name, #rows small');") ==
        Lines{"No tests to run", "not selected|Mail.SendTests|no changed file affects it"});
}

TEST_CASE("the page shows the changed lines, and the classes that cover each") {
  report::Run run = make_empty_run();
  CoverageReport coverage = make_sample_coverage();
  run.coverage = std::make_shared<CoverageReport>(coverage);
  CHECK(run_in_browser(run, R"js(
          see("#figures .bad"); see(".file > summary > *"); see(".mark"); see(".covered code"); see(".classes summary, .classes .bad");
          all(".classes summary")[0].click(); see(".classes li");
          seen.push(new Set(all(".code").map(line => getComputedStyle(line).backgroundColor)).size);
        )js") == Lines{("Diff coverage is below the minimum of 80%.|Unknown: src/Mail/Mail.csproj: SendTests "
                        "is untraceable"),
                       "src/Shop/Cart.cs|1 covered|2 uncovered|src/Mail/Send.cs|1 unknown",
                       "|covered|uncovered|changed|uncovered|unknown", "if (a &lt;b&gt;) &lt;/script&gt;",
                       "2 classes|3 of 5 branches taken", "CartTests|PriceTests", "4"});

  coverage.has_test_results = false;
  coverage.diff[1].lines.resize(600, {50, LineState::uncovered});
  run.coverage = std::make_shared<CoverageReport>(coverage);
  CHECK(run_in_browser(run, R"js(
          see("h1, #search"); seen.push(all(".code").length);
          all(".file > summary")[0].click(); seen.push(all(".code").length);
        )js") == Lines{"Coverage report", "0", "600"});
}
