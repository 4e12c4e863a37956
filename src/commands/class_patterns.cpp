#include "class_patterns.hpp"

#include "td/selection/recordings.hpp"

#include <fmt/core.h>

namespace td::commands {

namespace {

std::set<std::string> list_class_names(const suite::TestModule& module, const report::Module& planned) {
  std::set<std::string> names;
  for (const report::ClassPlan& test_class : planned.classes) {
    names.insert(test_class.name);
  }
  if (planned.result) {
    for (const TestResult& test : planned.result->tests) {
      names.insert(test.class_name);
    }
  }
  // A module that runs unfiltered is about to report its current classes.
  if (names.empty() && planned.action == ModuleAction::skip) {
    if (const Trace* discovery =
            selection::find_latest_recording(module.traces, module.configuration).discovery) {
      for (const TestClass& test_class : discovery->discovered_classes) {
        names.insert(test_class.name);
      }
    }
  }
  return names;
}

} // namespace

std::optional<std::vector<std::string>> check_class_patterns(const Session& session, const report::Run& run) {
  const selection::Rules& rules = session.options.rules;
  if (rules.always_run.empty() && rules.links.empty()) {
    return std::vector<std::string>();
  }
  std::set<std::string> class_names;
  for (std::size_t index = 0; index < session.suite.modules.size(); ++index) {
    const suite::TestModule& module = session.suite.modules[index];
    const report::Module& planned = run.modules[index];
    std::set<std::string> names = list_class_names(module, planned);
    const bool will_run = planned.action != ModuleAction::skip;
    if (names.empty() && !planned.result && (will_run || !module.get_fallback_reason())) {
      return std::nullopt;
    }
    class_names.merge(names);
  }
  std::vector<std::string> warnings;
  for (const auto& [key, pattern, similar_class] : selection::find_unmatched_patterns(rules, class_names)) {
    warnings.push_back(
        fmt::format("td.json: the pattern \"{}\" in {} matches no test class of this command{}", pattern, key,
                    similar_class ? "; did you mean " + *similar_class + "?" : "."));
  }
  return warnings;
}

void report_class_patterns(const Session& session, report::Run& run) {
  for (const std::string& note : check_class_patterns(session, run).value_or(std::vector<std::string>())) {
    session.terminal.print_message("note: " + note);
    run.notes.push_back(note);
  }
}

} // namespace td::commands
