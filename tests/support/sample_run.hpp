#pragma once

#include "td/base/text.hpp"
#include "td/report/model.hpp"

#include <random>
#include <string>
#include <vector>

namespace td::testing {

inline TestResult make_result(const std::string& class_name, const std::string& name,
                              TestOutcome outcome = TestOutcome::passed, const std::string& message = "") {
  return {.class_name = class_name,
          .method = name.substr(0, name.find('(')),
          .display_name = name,
          .outcome = outcome,
          .started = Timestamp(std::chrono::seconds(1'800'000'000)),
          .duration = Seconds(0.25),
          .message = message};
}

// Returns a partial run. One project runs one of three classes and has a failure; the other is not selected.
inline report::Run make_sample_run() {
  report::Module shop{
      .project = "tests/Shop.Tests/Shop.Tests.csproj",
      .framework = "net10.0",
      .assembly = "/repo/tests/Shop.Tests/bin/Debug/net10.0/Shop.Tests.dll",
      .action = ModuleAction::run_classes,
      .reason = "src/Shop/Cart.cs changed",
      .classes = {{"Shop.CartTests", true, "Cart.Total() changed, src/Shop/Cart.cs:41", 3, Seconds(1)},
                  {"Shop.PriceTests", false, "no dependency changed", 4, Seconds(2)},
                  {"Shop.StockTests", false, "no dependency changed", 5, Seconds(3)}},
      .kept = {"your filter Category!=Integration", "run settings tests/ci.runsettings"},
      .result = ModuleResult{
          .tests = {make_result("Shop.CartTests", "Shop.CartTests.Adds(count: 2)"),
                    make_result("Shop.CartTests", "Totals", TestOutcome::failed, "Expected: 3\nActual: 4"),
                    make_result("Shop.CartTests", "Ships", TestOutcome::skipped, "not yet")},
          .started = Timestamp(std::chrono::seconds(1'800'000'000)),
          .duration = Seconds(1.5)}};
  shop.result->tests[1].stack_trace =
      "   at Shop.CartTests.Totals() in /repo/tests/Shop.Tests/CartTests.cs:line 17";
  const report::Module mail{.project = "tests/Mail.Tests/Mail.Tests.csproj",
                            .framework = "net10.0",
                            .reason = "no changed file affects it",
                            .classes = {{"Mail.SendTests", false, "", 2, Seconds(4)}}};
  return {.root = "/repo",
          .base = "origin/main",
          .changed_paths = {"src/Shop/Cart.cs"},
          .modules = {shop, mail},
          .started = Timestamp(std::chrono::seconds(1'800'000'000)),
          .duration = Seconds(5)};
}

// Returns a run in which no class is selected.
inline report::Run make_empty_run() {
  report::Run run = make_sample_run();
  run.modules.erase(run.modules.begin());
  return run;
}

// Returns random text made of invalid UTF-8 and of tokens that are special in XML, HTML, Markdown, terminals
// or CI logs.
inline std::string make_fuzz_text(std::mt19937& random) {
  static const std::vector<std::string> tokens = [] {
    std::vector<std::string> all_tokens =
        split(R"(< > & " ' ]]> </script> <!-- &amp; # ## vso VSO [ ] : :: % %0A ; , | ` * \ é 😀 a)", ' ');
    all_tokens.insert(all_tokens.end(),
                      {" ", "\t", "\n", "\r", "\r\n", "\u0085", "\u00a0", "\x1b", "\x1b[31m", "\x7f"});
    all_tokens.insert(all_tokens.end(),
                      {std::string(1, '\0'), "\xff", "\xc3", "\xed\xa0\x80", "\xef\xbf\xbf"});
    return all_tokens;
  }();
  std::string text;
  for (std::size_t count = random() % 12; count > 0; --count) {
    text += tokens[random() % tokens.size()];
  }
  return text;
}

} // namespace td::testing
