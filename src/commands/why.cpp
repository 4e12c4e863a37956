#include "fallback.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/commands/planned_run.hpp"
#include "td/report/priority.hpp"
#include "why_file.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

namespace {

constexpr std::size_t k_max_listed_changes = 20;

// "CartTests" matches Shop.Tests.CartTests, and "Outer.Inner" matches Outer+Inner.
bool matches_class_name(const std::string& class_name, const std::string& query) {
  return ("." + to_lower(replace_all(class_name, "+", ".")))
      .ends_with("." + to_lower(replace_all(query, "+", ".")));
}

void print_class_reasons(const PlannedRun& planned, std::size_t module_index, std::size_t class_index,
                         Terminal& terminal) {
  const report::Module& module = planned.run.modules[module_index];
  const report::ClassPlan& test_class = module.classes[class_index];
  terminal.print_message(fmt::format("{} ({}, {}) {}: {}", test_class.name, module.project, module.framework,
                                     test_class.runs ? "runs" : "is skipped", test_class.reason));
  std::vector<std::string> changes;
  for (const DependencyId id : planned.plan[module_index].classes[class_index].stale_dependencies) {
    if (const std::string& text = planned.build->explain_change(module_index, id).text;
        std::ranges::count(changes, text) == 0) {
      changes.push_back(text);
    }
    if (changes.size() > k_max_listed_changes && !terminal.get_style().verbose) {
      changes.back() = "and more, which -v shows";
      break;
    }
  }
  // The reason names the first change.
  for (std::size_t index = 1; index < changes.size(); ++index) {
    terminal.print_message("  " + changes[index]);
  }
  if (test_class.rank > 0) {
    for (const std::string& line : report::describe_rank(planned.run, test_class)) {
      terminal.print_message(line);
    }
  }
}

void explain_class(Session& session, const std::string& query) {
  const PlannedRun planned = plan_run(session, Canaries::omit, selection::Rankings::run);
  for (const std::string& note : planned.run.notes) {
    session.terminal.print_message(note);
  }
  bool is_found = false;
  for (std::size_t module_index = 0; module_index < planned.plan.size(); ++module_index) {
    const report::Module& module = planned.run.modules[module_index];
    if (module.classes.empty() && module.action == ModuleAction::run_unfiltered) {
      session.terminal.print_message(
          fmt::format("{} ({}) runs all tests: {}", module.project, module.framework, module.reason));
      is_found = true;
    }
    for (std::size_t class_index = 0; class_index < module.classes.size(); ++class_index) {
      if (matches_class_name(module.classes[class_index].name, query)) {
        print_class_reasons(planned, module_index, class_index, session.terminal);
        is_found = true;
      }
    }
  }
  if (!is_found) {
    throw Error(fmt::format("{} is neither a file nor a test class that your configuration includes", query));
  }
}

} // namespace

void run_why_command(const Options& options, const std::string& subject, Terminal& terminal) {
  Session session(options, terminal);
  if (!session.try_load_suite()) {
    return terminal.print_lines(
        report::render_plan(plan_fallback(session, report::Mode::test), terminal.get_style()));
  }
  const fs::path& root = session.suite.repository.get_root();
  for (const fs::path& directory : {options.directory, root}) {
    if (const std::optional<std::string> file = get_relative_path(root, directory / subject);
        file && fs::is_regular_file(directory / subject)) {
      return explain_file(session, *file);
    }
  }
  explain_class(session, subject);
}

} // namespace td::commands
