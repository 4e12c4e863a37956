// The page template is in page/. The run is embedded as JSON, from which the script creates only text nodes,
// and only for the visible rows. Test output therefore cannot inject markup, and a large report opens
// quickly.

#include "td/report/html.hpp"

#include "html_coverage.hpp"
#include "page.hpp"
#include "td/base/text.hpp"
#include "td/base/timestamps.hpp"
#include "td/report/interruption.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

namespace td::report {

namespace {

using PageJson = nlohmann::json;

constexpr std::size_t k_max_text_size = std::size_t{64} << 10U;
constexpr std::string_view k_data_placeholder = "{{data}}";

std::string sanitize_text(std::string_view text) {
  return truncate_text(make_printable(text), k_max_text_size);
}

std::int64_t to_milliseconds(Seconds duration) {
  return std::llround(duration.count() * 1000);
}

// Returns `test` as an array, which is smaller than an object: name, outcome, milliseconds, and pairs of a
// heading and a text.
PageJson serialize_test(const TestResult& test) {
  PageJson details = PageJson::array();
  const auto add_detail = [&](const char* heading, std::string_view text) {
    if (!trim(text).empty()) {
      details.push_back(PageJson::array({heading, sanitize_text(text)}));
    }
  };
  add_detail("Message", test.message);
  if (is_failure(test.outcome)) {
    add_detail("Stack trace", test.stack_trace);
    add_detail("Output", test.standard_output);
    add_detail("Error output", test.standard_error);
  }
  for (const fs::path& file : test.attachments) {
    add_detail("Attachment", file.string());
  }
  return PageJson::array({sanitize_text(get_full_name(test)), get_outcome_name(test.outcome),
                          to_milliseconds(test.duration), std::move(details)});
}

PageJson serialize_page_module(const Module& module, Mode mode, std::span<const Row> rows) {
  PageJson tests = PageJson::array();
  for (const Row& row : rows) {
    tests.push_back(serialize_test(*row.test));
  }
  PageJson classes = PageJson::array();
  for (const ClassPlan& class_plan : module.classes) {

    classes.push_back(PageJson::array({class_plan.name, get_selection_state(module, class_plan),
                                       to_milliseconds(class_plan.recorded),
                                       class_plan.reason.empty() ? module.reason : class_plan.reason}));
  }
  const Totals totals = compute_totals(rows);
  const SelectionSummary selection = summarize_selection(module);
  return {{"name", format_module_label(module)},
          {"plan", is_interruption(module) ? "interrupted" : describe_plan(module, mode)},
          {"results", module.result ? describe_totals(totals) : ""},
          // A shadow run executes all tests, so its chart shows the recorded time of the selected classes.
          {"timeRun", to_milliseconds(mode == Mode::shadow && module.action != ModuleAction::run_unfiltered
                                          ? selection.selected_time
                                          : totals.duration)},
          {"timeSkipped", to_milliseconds(selection.unselected_time)},
          {"tests", std::move(tests)},
          {"classes", std::move(classes)}};
}

PageJson serialize_lists(const Run& run) {
  return PageJson::array(
      {PageJson::array({"Failures that selection would have missed", describe_misses(run)}),
       PageJson::array({"Notes", run.notes}),
       PageJson::array({"Test configuration", describe_configuration(run)}),
       PageJson::array({"Changed code that no test covers", run.uncovered}),
       PageJson::array({"Changed files", run.changed_paths})});
}

PageJson serialize_run(const Run& run) {
  const Results results(run);
  const Totals totals = compute_totals(results.get_rows());
  PageJson modules = PageJson::array();
  for (std::size_t index = 0; index < run.modules.size(); ++index) {
    modules.push_back(serialize_page_module(run.modules[index], run.mode, results.get_module_rows(index)));
  }
  return {{"title", format_heading(run, totals)},
          {"failed", totals.count_failures() > 0},
          {"shadow", run.mode == Mode::shadow},
          {"totals", describe_totals(totals)},
          {"started", format_timestamp(run.started)},
          {"duration", to_milliseconds(run.duration)},
          {"base", run.base},
          {"saving", describe_savings(run)},
          {"lists", serialize_lists(run)},
          {"coverage", run.coverage ? serialize_coverage(*run.coverage) : PageJson()},
          {"modules", std::move(modules)}};
}

} // namespace

std::string render_html(const Run& run) {
  const std::string data = serialize_run(run).dump(-1, ' ', false, PageJson::error_handler_t::replace);
  const std::size_t placeholder_offset = k_page.find(k_data_placeholder);
  std::string page(k_page.substr(0, placeholder_offset));
  // Escaping "<" prevents `data` from closing its script element.
  page += replace_all(data, "<", "\\u003c");
  return page += k_page.substr(placeholder_offset + k_data_placeholder.size());
}

} // namespace td::report
