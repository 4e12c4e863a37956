#include "checks.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace td::testing {

CommandResult check_tests(CommandResult result, const Names& executed, const Names& failed) {
  INFO(result);
  CHECK(result.executed == executed);
  CHECK(result.failed == failed);
  CHECK(result.exit_code == (failed.empty() ? 0 : 3));
  return result;
}

CommandResult check_failures(CommandResult result, const Names& failed) {
  INFO(result);
  CHECK(result.failed == failed);
  CHECK(result.exit_code == 3);
  return result;
}

CommandResult check_selection(const Sandbox& sandbox, const Names& executed, const Names& failed,
                              const Strings& arguments) {
  CommandResult result =
      check_tests(sandbox.run_selected(concatenate_strings({"-v"}, arguments)), executed, failed);
  sandbox.revert_changes();
  return result;
}

AffectedPlan get_affected_plan(const Sandbox& sandbox, const Strings& arguments,
                               const platform::Environment& environment) {
  // The shell separates standard output from standard error, which run_program interleaves.
  const TemporaryDirectory directory;
  const fs::path plan_file = directory.get_path() / "plan.json";
  Strings shell_arguments{"-c", R"("$@" >"$0")", plan_file, get_td_program(), "affected", "--format", "json"};
  if (std::ranges::count(arguments, "--base") == 0) {
    shell_arguments.insert(shell_arguments.end(), {"--base", "HEAD"});
  }
  const CommandResult result =
      sandbox.run_program("sh", concatenate_strings(shell_arguments, arguments), environment);
  INFO(result);
  REQUIRE(result.exit_code == 0);

  const nlohmann::json json = nlohmann::json::parse(read_file(plan_file));
  AffectedPlan plan{.fallback_reason = json.value("fallbackReason", "")};
  for (const nlohmann::json& note : json.at("notes")) {
    plan.notes += note.get<std::string>() + "\n";
  }
  for (const nlohmann::json& project : json.at("projects")) {
    plan.project_reasons.emplace(project.at("project"), project.at("reason"));
    if (project.at("action") == "whole") {
      plan.unfiltered_projects.emplace(project.at("project"));
    }
    for (const nlohmann::json& test_class : project.at("classes")) {
      if (test_class.at("runs").get<bool>()) {
        plan.selected_classes.emplace(test_class.at("name"), test_class.at("reason"));
      } else {
        plan.skipped_classes.emplace(test_class.at("name"));
      }
    }
  }
  return plan;
}

AffectedPlan check_plan(const Sandbox& sandbox, const Names& classes, const Strings& arguments,
                        const platform::Environment& environment) {
  AffectedPlan plan = get_affected_plan(sandbox, arguments, environment);
  Names selected_classes;
  std::string reasons;
  for (const auto& [name, reason] : plan.selected_classes) {
    selected_classes.insert(name);
    reasons += name + ": " + reason + "\n";
  }
  CAPTURE(sandbox.get_root(), arguments, reasons, plan.notes);
  CHECK(selected_classes == classes);
  CHECK(plan.unfiltered_projects.empty());
  CHECK(plan.fallback_reason.empty());
  return plan;
}

} // namespace td::testing
