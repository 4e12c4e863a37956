#include "td/report/console.hpp"

#include "td/base/text.hpp"
#include "td/report/coverage_text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::report {

namespace {

constexpr std::size_t k_max_list_size = 10; // -v disables this limit.
constexpr std::size_t k_max_message_size = 300;

// The values are ANSI SGR parameters.
enum class Colour { none = 0, bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

class ConsoleWriter {
public:
  explicit ConsoleWriter(Style style) : m_style(style) {}

  void add_line(std::string_view text, Colour colour = Colour::none) {
    const std::string line = escape_commands(join_lines(text));
    m_text += m_style.colour && colour != Colour::none
                  ? fmt::format("\x1b[{}m{}\x1b[0m\n", static_cast<int>(colour), line)
                  : line + '\n';
  }

  // Calls `add_item` for the first k_max_list_size of `items`, or for all of them in verbose mode.
  template <typename Item, typename AddItem>
  void add_list(const std::vector<Item>& items, const AddItem& add_item) {
    const std::size_t shown_count = m_style.verbose ? items.size() : std::min(items.size(), k_max_list_size);
    std::for_each_n(items.begin(), shown_count, add_item);
    if (shown_count < items.size()) {
      add_line(fmt::format("  and {} more (-v lists all)", items.size() - shown_count), Colour::dim);
    }
  }

  const std::string& get_text() const { return m_text; }

private:
  Style m_style;
  std::string m_text;
};

std::string append_reason(const std::string& text, const std::string& reason) {
  return reason.empty() ? text : fmt::format("{}: {}", text, reason);
}

void add_classes(ConsoleWriter& writer, const Module& module) {
  for (const ClassPlan& class_plan : module.classes) {
    writer.add_line(
        append_reason(fmt::format("  {:<12} {}", get_selection_state(module, class_plan), class_plan.name),
                      class_plan.reason),
        is_selected(module, class_plan) ? Colour::none : Colour::dim);
  }
}

void add_failure(ConsoleWriter& writer, const Row& row, const Run& run) {
  const std::string module_suffix = run.modules.size() > 1 ? " in " + format_module_label(*row.module) : "";
  writer.add_line(fmt::format("  {}{}", get_full_name(*row.test), module_suffix), Colour::red);
  if (const std::string message = format_message(*row.test); !trim(message).empty()) {
    writer.add_line("    " + truncate_text(join(split(message, '\n'), " "), k_max_message_size));
  }
}

bool has_ignored_failure(const Row& row) {
  return row.test->is_failure_ignored;
}

void add_retried_tests(ConsoleWriter& writer, const Results& results) {
  std::vector<std::string> names;
  for (const Row& row : results.get_rows()) {
    if (row.test->was_retried && row.test->outcome == TestOutcome::passed) {
      names.push_back(get_full_name(*row.test));
    }
  }
  if (!names.empty()) {
    writer.add_line("Passed on a retry:", Colour::yellow);
    writer.add_list(names, [&](const std::string& name) { writer.add_line("  " + name); });
  }
}

std::string format_headline(const Run& run, const Totals& totals) {
  const std::string duration_suffix =
      run.duration > Seconds::zero() ? " in " + format_duration(run.duration) : "";
  if (totals.count_tests() == 0) {
    return format_title(run, totals) + ".";
  }
  if (run.mode == Mode::record) {
    return fmt::format("Recorded {}{}: {}.",
                       format_count(summarize_selection(run).selected_class_count, "class", "classes"),
                       duration_suffix, describe_totals(totals));
  }
  return fmt::format("Test run {}: {}{}.", totals.count_failures() > 0 ? "failed" : "succeeded",
                     describe_totals(totals), duration_suffix);
}

} // namespace

std::string render_plan(const Run& run, Style style) {
  ConsoleWriter writer(style);
  for (const std::string& note : run.notes) {
    writer.add_line("note: " + note, Colour::yellow);
  }
  for (const Module& module : run.modules) {
    writer.add_line(fmt::format("{}: {}", format_module_label(module), describe_plan(module, run.mode)),
                    module.action == ModuleAction::skip ? Colour::dim : Colour::bold);
    if (style.verbose) {
      add_classes(writer, module);
    }
  }
  for (const std::string& description : describe_configuration(run)) {
    writer.add_line(description);
  }
  if (!run.uncovered.empty()) {
    writer.add_line("Changed code that no test covers:", Colour::yellow);
    writer.add_list(run.uncovered, [&](const std::string& code) { writer.add_line("  " + code); });
  }
  return writer.get_text();
}

std::string render_coverage_summary(const Run& run, Style style) {
  if (!run.coverage) {
    return "";
  }
  ConsoleWriter writer(style);
  const auto add_section = [&](std::string_view heading, const std::vector<std::string>& messages) {
    if (!messages.empty()) {
      writer.add_line(heading, Colour::yellow);
      writer.add_list(messages, [&](const std::string& message) { writer.add_line("  " + message); });
    }
  };
  add_section("Projects whose coverage is unknown:", describe_unknown_projects(*run.coverage));
  add_section("Changed lines that no test covers:", describe_uncovered_lines(*run.coverage));
  writer.add_line(describe_suite_coverage(*run.coverage));
  writer.add_line(describe_diff_coverage(*run.coverage));
  if (const std::string gate = describe_gate(*run.coverage); !gate.empty()) {
    writer.add_line(gate, run.coverage->fails_gate() ? Colour::red : Colour::none);
  }
  return writer.get_text();
}

std::string render_summary(const Run& run, Style style) {
  if (is_coverage_only(run)) {
    return render_coverage_summary(run, style);
  }
  ConsoleWriter writer(style);
  const Results results(run);
  const std::vector<Row> failures = results.get_failures();
  if (!failures.empty()) {
    writer.add_line("Failures:");
    writer.add_list(failures, [&](const Row& row) { add_failure(writer, row, run); });
  }
  if (!failures.empty() && std::ranges::all_of(failures, has_ignored_failure)) {
    writer.add_line("These failures do not affect the exit code: --ignore-exit-code or "
                    "TESTINGPLATFORM_EXITCODE_IGNORE applies to them.",
                    Colour::yellow);
  }
  add_retried_tests(writer, results);
  if (!run.misses.empty()) {
    writer.add_line(fmt::format("Selection would have missed {}:",
                                format_count(run.misses.size(), "failing class", "failing classes")),
                    Colour::red);
    writer.add_list(describe_misses(run), [&](const std::string& miss) { writer.add_line("  " + miss); });
  } else if (run.mode == Mode::shadow) {
    writer.add_line("Selection would have missed no failure.");
  }
  writer.add_line(format_headline(run, compute_totals(results.get_rows())),
                  failures.empty() && run.misses.empty() ? Colour::green : Colour::red);
  if (const std::string savings = describe_savings(run); !savings.empty()) {
    writer.add_line(savings);
  }
  if (style.verbose && run.mode != Mode::merge) {
    const Seconds overhead = std::max(run.duration - run.build_time - run.test_time, Seconds::zero());
    writer.add_line(fmt::format("Time: build {}, tests {}, td overhead {}.", format_duration(run.build_time),
                                format_duration(run.test_time), format_duration(overhead)),
                    Colour::dim);
  }
  return writer.get_text() + render_coverage_summary(run, style);
}

bool has_failed(const Run& run) {
  return !run.misses.empty() || !std::ranges::all_of(Results(run).get_failures(), has_ignored_failure);
}

} // namespace td::report
