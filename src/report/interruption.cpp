#include "td/report/interruption.hpp"

#include <algorithm>

namespace td::report {

namespace {

constexpr const char* k_class_name = "td";
constexpr const char* k_method_name = "Interrupted";

bool is_interruption_result(const TestResult& test) {
  return test.class_name == k_class_name && test.method == k_method_name;
}

bool has_interruption_result(const Module& module) {
  return module.result && std::ranges::any_of(module.result->tests, is_interruption_result);
}

} // namespace

void add_interruption(Run& run) {
  const TestResult result{.class_name = k_class_name,
                          .method = k_method_name,
                          .outcome = TestOutcome::error,
                          .started = std::chrono::system_clock::now(),
                          .message =
                              "td was interrupted by a signal. Tests that had not finished have no result."};
  run.modules.push_back({.project = k_class_name,
                         .action = ModuleAction::run_unfiltered,
                         .result = ModuleResult{.tests = {result}, .started = result.started}});
}

bool is_interruption(const Module& module) {
  return module.project == k_class_name && has_interruption_result(module);
}

bool is_interrupted(const Run& run) {
  return std::ranges::any_of(run.modules, has_interruption_result);
}

std::string format_heading(const Run& run, const Totals& totals) {
  return is_interrupted(run) ? "Interrupted" : format_title(run, totals);
}

} // namespace td::report
