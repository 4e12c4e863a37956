#include "td/report/markdown.hpp"

#include "td/base/text.hpp"
#include "td/report/coverage_text.hpp"
#include "td/report/interruption.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace td::report {

namespace {

constexpr std::size_t k_max_markdown_list_size = 20;
constexpr std::size_t k_max_project_count = 100;
constexpr std::size_t k_slowest_test_count = 5;
constexpr std::size_t k_max_line_size = 400;
constexpr std::size_t k_max_block_size = 2000;

std::string sanitize_line(std::string_view text) {
  return truncate_text(make_printable(join_lines(text)), k_max_line_size);
}

// Returns `text` as one line with its markup characters replaced by entities. Entities work in every Markdown
// dialect, whereas the set of backslash escapes varies.
std::string escape_markdown(std::string_view text) {
  constexpr std::string_view k_markup = "\\`*_[]<>&|#~$@";
  const std::string line = sanitize_line(trim(text));
  std::string result;
  for (const char byte : line) {
    const bool starts_list = result.empty() && (byte == '-' || byte == '+');
    if (starts_list || k_markup.find(byte) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      result += byte;
    }
  }
  return result;
}

// Returns a sequence of at least `min_length` backticks that does not occur in `text`.
std::string make_fence(std::string_view text, std::size_t min_length) {
  std::string fence(min_length, '`');
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fence;
}

std::string format_code_span(std::string_view text) {
  const std::string line = sanitize_line(text);
  const std::string fence = make_fence(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || line.empty() ? " " : "", line);
}

// Returns `name` as a code span, or as escaped text if it contains "|", because dialects parse that character
// differently in a code span in a table.
std::string format_name_cell(std::string_view name) {
  return name.find('|') == std::string_view::npos ? format_code_span(name) : escape_markdown(name);
}

std::string format_code_block(std::string_view text) {
  const std::string body = truncate_text(escape_commands(trim(text)), k_max_block_size);
  return fmt::format("{0}text\n{1}\n{0}\n", make_fence(body, 3), body);
}

// Returns `heading`, `table_header` and the first `max_count` of `items`, or an empty string if `items` is
// empty.
template <typename Item, typename Render>
std::string render_section(std::string_view heading, std::string_view table_header,
                           const std::vector<Item>& items, std::size_t max_count, const Render& render_item) {
  if (items.empty()) {
    return "";
  }
  std::string text = fmt::format("\n### {}\n\n{}", heading, table_header);
  std::for_each_n(items.begin(), std::min(max_count, items.size()),
                  [&](const Item& item) { text += render_item(item); });
  if (items.size() > max_count) {
    text += fmt::format("\nAnd {} more.\n", items.size() - max_count);
  }
  return text;
}

std::string render_list(std::string_view heading, const std::vector<std::string>& messages) {
  return render_section(heading, "", messages, k_max_markdown_list_size,
                        [](const std::string& text) { return fmt::format("- {}\n", escape_markdown(text)); });
}

std::string render_overview(const Run& run, const Totals& totals) {
  std::string text =
      fmt::format("## {} {}\n\n", totals.count_failures() > 0 ? "❌" : "✅", format_heading(run, totals));
  if (is_interrupted(run)) {
    text += "The results are incomplete. ";
  } else if (run.mode == Mode::record) {
    text += "This run recorded the map. ";
  } else if (run.mode == Mode::shadow) {
    text +=
        fmt::format("This was a shadow run: all tests ran, and selection would have missed {}. ",
                    run.misses.empty() ? "no failure"
                                       : format_count(run.misses.size(), "failing class", "failing classes"));
  }
  if (!run.base.empty()) {
    text += fmt::format("{} changed against {}. ", format_count(run.changed_paths.size(), "file", "files"),
                        format_code_span(run.base));
  }
  text += describe_savings(run);
  return fmt::format("{}\n\n| Total | Passed | Failed | Skipped | Time |\n|--:|--:|--:|--:|--:|\n| {} | {} | "
                     "{} | {} | {} |\n",
                     trim(text), totals.count_tests(), totals.passed_count, totals.count_failures(),
                     totals.skipped_count, format_duration(run.duration));
}

std::string render_failures(const Results& results) {
  return render_section("Failures", "", results.get_failures(), k_max_markdown_list_size, [](const Row& row) {
    return fmt::format("{} in {}\n\n{}\n", format_code_span(get_full_name(*row.test)),
                       escape_markdown(format_module_label(*row.module)),
                       format_code_block(format_failure(*row.test)));
  });
}

std::string render_projects(const Run& run, const Results& results) {
  std::vector<std::pair<const Module*, Totals>> rows;
  rows.reserve(run.modules.size());
  for (std::size_t index = 0; index < run.modules.size(); ++index) {
    if (!is_interruption(run.modules[index])) {
      rows.emplace_back(&run.modules[index], compute_totals(results.get_module_rows(index)));
    }
  }
  // Sorts failed projects first, then the others that ran. Ties keep the order of the plan.
  std::ranges::sort(rows, std::less(), [](const auto& row) {
    return std::tuple(row.second.count_failures() == 0, row.second.count_tests() == 0, row.first);
  });
  return render_section("Projects", "| Project | Plan | Results | Test time |\n|---|---|---|--:|\n", rows,
                        k_max_project_count, [&](const auto& row) {
                          const auto& [module, totals] = row;
                          return fmt::format("| {} | {} | {} | {} |\n",
                                             escape_markdown(format_module_label(*module)),
                                             escape_markdown(describe_plan(*module, run.mode)),
                                             module->result ? describe_totals(totals) : "",
                                             module->result ? format_duration(totals.duration) : "");
                        });
}

std::string render_selected_classes(const Run& run) {
  std::vector<std::pair<const Module*, const ClassPlan*>> rows;
  for (const Module& module : run.modules) {
    for (const ClassPlan& class_plan : module.classes) {
      if (is_selected(module, class_plan) && !class_plan.reason.empty()) {
        rows.emplace_back(&module, &class_plan);
      }
    }
  }
  return render_section("Selected classes", "| Class | Framework | Reason |\n|---|---|---|\n", rows,
                        k_max_markdown_list_size, [](const auto& row) {
                          return fmt::format("| {} | {} | {} |\n", format_name_cell(row.second->name),
                                             escape_markdown(row.first->framework),
                                             escape_markdown(row.second->reason));
                        });
}

std::string render_slowest_tests(const Results& results) {
  std::vector<Row> rows(std::min(k_slowest_test_count, results.get_rows().size()));
  const auto get_duration = [](const Row& row) { return row.test->duration; };
  std::ranges::partial_sort_copy(results.get_rows(), rows, std::greater(), get_duration, get_duration);
  std::erase_if(rows, [&](const Row& row) { return get_duration(row) <= Seconds::zero(); });
  return render_section("Slowest tests", "| Test | Time |\n|---|--:|\n", rows, k_slowest_test_count,
                        [](const Row& row) {
                          return fmt::format("| {} | {} |\n", format_name_cell(get_full_name(*row.test)),
                                             format_duration(row.test->duration));
                        });
}

std::string render_suite_coverage(const Run& run) {
  if (!run.coverage) {
    return "";
  }
  const CoverageReport& coverage = *run.coverage;
  const std::string gate = describe_gate(coverage);
  return fmt::format("{}{}Coverage\n\n- {}\n- {}\n{}", coverage.has_test_results ? "\n### " : "## ",
                     coverage.fails_gate() ? "❌ " : "", escape_markdown(describe_suite_coverage(coverage)),
                     escape_markdown(describe_diff_coverage(coverage)),
                     gate.empty() ? "" : fmt::format("- **{}**\n", gate)) +
         render_list("Projects whose coverage is unknown", describe_unknown_projects(coverage)) +
         render_list("Changed lines that no test covers", describe_uncovered_lines(coverage));
}

// Renders one row for each entry of `coverage` and no total, because projects can cover the same code.
std::string render_coverage(const Run& run, const std::vector<Coverage>& coverage) {
  const std::string table_header = fmt::format(
      "{}| Source | Lines | Branches |\n|---|--:|--:|\n",
      is_partial(run) ? "Only some tests ran, so these figures are lower than those of a full run.\n\n" : "");
  return render_section(is_partial(run) ? "Coverage (partial)" : "Coverage", table_header, coverage,
                        k_max_markdown_list_size, [](const Coverage& item) {
                          return fmt::format("| {} | {} | {} |\n", escape_markdown(item.source),
                                             format_percentage(item.lines), format_percentage(item.branches));
                        });
}

} // namespace

std::string render_markdown(const Run& run, const std::vector<Coverage>& coverage) {
  if (is_coverage_only(run)) {
    return render_suite_coverage(run);
  }
  const Results results(run);
  return render_overview(run, compute_totals(results.get_rows())) + render_failures(results) +
         render_list("Failures that selection would have missed", describe_misses(run)) +
         render_suite_coverage(run) + render_list("Notes", run.notes) + render_projects(run, results) +
         render_selected_classes(run) + render_list("Test configuration", describe_configuration(run)) +
         render_list("Changed code that no test covers", run.uncovered) + render_coverage(run, coverage) +
         render_slowest_tests(results);
}

} // namespace td::report
