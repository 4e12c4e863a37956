#include "priority_options.hpp"

#include "json_file.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

namespace td::cli {

namespace {

constexpr std::size_t k_max_budget_plan_mebibytes = 256;
constexpr double k_max_budget_seconds = 1e7;

// Sets the budget and the budgeted classes of `options` if `plan`, the output of `td affected`, has a budget.
void read_budget(const Json& plan, commands::PriorityOptions& options) {
  if (!plan.contains("budget")) {
    return;
  }
  if (!parse_budget(plan.at("budget").at("limit").get<std::string>(), options)) {
    throw Error("budget.limit is neither a time nor a percentage");
  }
  std::vector<selection::PlannedClass>& classes = options.budgeted_classes.emplace();
  for (const Json& project : plan.at("projects")) {
    if (project.value("budgeted", false)) {
      classes.push_back({project.at("project"), project.at("framework"), ""});
    }
    for (const Json& class_json : project.at("classes")) {
      if (class_json.value("budgeted", false)) {
        classes.push_back({project.at("project"), project.at("framework"), class_json.at("name")});
      }
    }
  }
}

} // namespace

void add_priority_options(CLI::App& command, commands::PriorityOptions& options) {
  CLI::Option* budget = command
                            .add_option_function<std::string>(
                                "--budget",
                                [&options](const std::string& text) {
                                  if (!parse_budget(text, options)) {
                                    throw CLI::ValidationError(
                                        "--budget expects a time above 0 such as 90s or 5m, or a percentage "
                                        "above 0 and up to 100 such as 10%, but got " +
                                        text);
                                  }
                                },
                                "Run only the classes most likely to fail that fit in this time, or in this "
                                "share of the suite's time")
                            ->type_name("TIME_OR_PERCENT");
  CLI::Option* remaining = command.add_flag("--remaining", options.is_remaining,
                                            "Run the classes that the same --budget or --plan defers");
  if (CLI::Option* shadow = command.get_option_no_throw("--shadow")) {
    shadow->excludes(
        budget, remaining,
        command.add_flag("--fail-fast", options.fails_fast,
                         "Run the classes most likely to fail first, and stop after a batch with a failure"));
  }
}

bool parse_budget(std::string_view text, commands::PriorityOptions& options) {
  static const std::map<std::string, double> k_seconds_by_unit{
      {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  text = trim(text);
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  const std::string unit = to_lower(trim(text.substr(static_cast<std::size_t>(end - text.data()))));
  if (error != std::errc() || !(number > 0)) {
    return false;
  }
  if (unit == "%" && number <= 100) {
    options.budget = {.suite_ratio = number / 100};
    options.budget_text = fmt::format("{:.10g}%", number);
    return true;
  }
  const auto factor = k_seconds_by_unit.find(unit);
  if (factor == k_seconds_by_unit.end() || number * factor->second > k_max_budget_seconds) {
    return false;
  }
  options.budget = {.wall_time = Seconds(number * factor->second)};
  options.budget_text = fmt::format("{:.10g}s", number * factor->second);
  return true;
}

void resolve_priority_options(const fs::path& plan_file, commands::Options& options) {
  commands::PriorityOptions& priority = options.priority;
  if (!priority.budget && !priority.is_remaining) {
    return;
  }
  const std::string requested_budget = priority.budget_text;
  if (!plan_file.empty()) {
    read_json_file(plan_file, k_max_budget_plan_mebibytes,
                   [&](const Json& plan) { read_budget(plan, priority); });
  }
  if (!priority.budget) {
    throw UsageError(
        "--remaining needs the --budget of the first run, or a --plan that `td affected --budget` printed");
  }
  if (!requested_budget.empty() && requested_budget != priority.budget_text) {
    throw UsageError(fmt::format("--budget is {}, but the plan {} has a budget of {}", requested_budget,
                                 plan_file.string(), priority.budget_text));
  }
  options.recording.is_budgeted = true;
}

} // namespace td::cli
