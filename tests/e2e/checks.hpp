#pragma once

// Assertions on the tests that a td command executed or selected.

#include "support/sandbox.hpp"

#include <catch2/catch.hpp>

namespace td::testing {

// Checks that `result` has exactly the markers `executed` and `failed`, and that its exit code is 0 if
// `failed` is empty and 3 otherwise. Returns `result`.
CommandResult check_tests(CommandResult result, const Names& executed, const Names& failed = {});

// Checks that exactly the tests `failed` failed and that the exit code is 3. Other tests may have passed.
// Returns `result`.
CommandResult check_failures(CommandResult result, const Names& failed);

// Applies check_tests to `td test --base HEAD` with `arguments`, and then reverts the working tree.
CommandResult check_selection(const Sandbox& sandbox, const Names& executed, const Names& failed = {},
                              const Strings& arguments = {});

// The parsed output of `td affected --format json`.
struct AffectedPlan {
  // Maps the name of each selected class to its reason.
  std::map<std::string, std::string> selected_classes;
  // Maps the path of each test project to its reason.
  std::map<std::string, std::string> project_reasons;
  std::string fallback_reason;
  Names skipped_classes;
  // The paths of the projects that run without a class filter. The plan may not list their classes.
  Names unfiltered_projects;
  // The notes, each followed by a newline.
  std::string notes;
};

// Runs `td affected --base HEAD --format json` with `arguments`, which may name another base. Fails the test
// if the exit code is not 0.
AffectedPlan get_affected_plan(const Sandbox& sandbox, const Strings& arguments = {},
                               const platform::Environment& environment = {});

// Checks that get_affected_plan selects exactly `classes`, with a class filter. Returns the plan. It starts
// no test run, so it suits a step whose kind of selection another step executes.
AffectedPlan check_plan(const Sandbox& sandbox, const Names& classes, const Strings& arguments = {},
                        const platform::Environment& environment = {});

} // namespace td::testing
