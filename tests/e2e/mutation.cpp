#include "mutation.hpp"

#include <fmt/core.h>

#include <bit>

namespace td::testing {

namespace {

constexpr const char* k_global_usings =
    "global using System.ComponentModel; global using System.Diagnostics;\n"
    "global using System.Reflection; global using System.Runtime.CompilerServices;\n"
    "global using System.Runtime.InteropServices; global using System.Text.Json;\n";

std::string get_library_path(const Mutation& mutation) {
  return "src/Lib/" + mutation.name + ".cs";
}

std::string get_test_path(const Mutation& mutation) {
  return "tests/Tests/" + mutation.name + ".cs";
}

// Returns the fewest subsets of `mutations` such that, for any two mutations, some subset contains the first
// but not the second. Each mutation gets a distinct bit mask with half of its bits set, and bit N assigns it
// to subset N.
std::vector<std::vector<Mutation>> make_separating_subsets(const std::vector<Mutation>& mutations) {
  for (int subset_count = 0;; ++subset_count) {
    std::vector<std::vector<Mutation>> subsets(subset_count);
    auto next_mutation = mutations.begin();
    for (unsigned mask = 1; mask < 1U << subset_count && next_mutation != mutations.end(); ++mask) {
      if (std::popcount(mask) != (subset_count + 1) / 2) {
        continue;
      }
      for (int bit = 0; bit < subset_count; ++bit) {
        if ((mask >> bit & 1U) != 0) {
          subsets[bit].push_back(*next_mutation);
        }
      }
      ++next_mutation;
    }
    if (next_mutation == mutations.end()) {
      return subsets;
    }
  }
}

// Applies `mutations`, checks that td selects their classes, and returns the other classes that it selects.
Names check_subset(const Sandbox& sandbox, const std::vector<Mutation>& mutations, const Strings& arguments) {
  for (const Mutation& mutation : mutations) {
    apply_mutation(sandbox, mutation);
  }
  Names selected_classes;
  for (const auto& [name, reason] : get_affected_plan(sandbox, arguments).selected_classes) {
    selected_classes.insert(name);
  }
  sandbox.revert_changes();
  const Names applied_mutations = get_class_names(mutations);
  for (const std::string& name : applied_mutations) {
    CAPTURE(name, applied_mutations);
    CHECK(selected_classes.erase(name) == 1);
  }
  return selected_classes;
}

// Checks that the edit of each of `mutations` selects its class. The subsets show which classes another edit
// selects too, and only those need a separate build.
void check_each_edit(const Sandbox& sandbox, const std::vector<Mutation>& mutations,
                     const Strings& arguments) {
  Names coupled_classes;
  Names isolated_classes;
  for (const std::vector<Mutation>& subset : make_separating_subsets(mutations)) {
    coupled_classes.merge(check_subset(sandbox, subset, arguments));
    if (subset.size() == 1) {
      isolated_classes.insert(subset.front().name);
    }
  }
  for (const Mutation& mutation : mutations) {
    if (coupled_classes.contains(mutation.name) && !isolated_classes.contains(mutation.name)) {
      check_subset(sandbox, {mutation}, arguments);
    }
  }
}

} // namespace

Files make_mutation_files(const std::vector<Mutation>& mutations) {
  Files files{
      {"All.slnx", make_solution({"src/Lib/Lib.csproj", "tests/Tests/Tests.csproj"})},
      {"src/Lib/Lib.csproj", make_project()},
      {"src/Lib/Common.cs",
       k_global_usings + std::string("public static class Common { public static int One() => 1; }")},
      {"tests/Tests/Tests.csproj", make_xunit_project({"../../src/Lib/Lib.csproj"})},
      {"tests/Tests/Common.cs", k_global_usings + make_xunit_class("Unaffected", "Common.One() == 1")}};
  for (const Mutation& mutation : mutations) {
    files[get_library_path(mutation)] =
        fmt::format("namespace For{} {{\n{}\n}}\n", mutation.name, mutation.library_source);
    files[get_test_path(mutation)] =
        fmt::format("using For{0}; namespace For{0} {{ }}\n{1}\n{2}", mutation.name, mutation.test_source,
                    mutation.condition.empty() ? "" : make_xunit_class(mutation.name, mutation.condition));
  }
  return files;
}

Names get_class_names(const std::vector<Mutation>& mutations) {
  Names names;
  for (const Mutation& mutation : mutations) {
    names.insert(mutation.name);
  }
  return names;
}

void apply_mutation(const Sandbox& sandbox, const Mutation& mutation) {
  if (mutation.custom_edit) {
    mutation.custom_edit(sandbox);
  } else {
    const bool is_in_library = mutation.library_source.find(mutation.old_text) != std::string::npos;
    sandbox.edit_file(is_in_library ? get_library_path(mutation) : get_test_path(mutation), mutation.old_text,
                      mutation.new_text);
  }
}

void check_mutations(const Sandbox& sandbox, const std::vector<Mutation>& mutations,
                     const Strings& dotnet_arguments) {
  for (const Mutation& mutation : mutations) {
    apply_mutation(sandbox, mutation);
  }
  const Strings arguments = concatenate_strings({"--"}, dotnet_arguments);
  AffectedPlan plan = get_affected_plan(sandbox, arguments);
  const Names names = get_class_names(mutations);
  check_selection(sandbox, names, names, concatenate_strings(arguments, {"--no-build"}));

  // A reason that names a mutation's source file attributes the selection to that mutation.
  std::vector<Mutation> unattributed = mutations;
  std::erase_if(unattributed, [&](const Mutation& mutation) {
    return plan.selected_classes[mutation.name].find("/" + mutation.name + ".cs") != std::string::npos;
  });
  check_each_edit(sandbox, unattributed, arguments);
}

AffectedPlan check_mutation_is_selected(const Sandbox& sandbox, const Mutation& mutation) {
  apply_mutation(sandbox, mutation);
  AffectedPlan plan = get_affected_plan(sandbox);
  CAPTURE(mutation.name, plan.skipped_classes);
  CHECK((plan.selected_classes.contains(mutation.name) ||
         plan.unfiltered_projects.contains("tests/Tests/Tests.csproj")));
  sandbox.revert_changes();
  return plan;
}

CommandResult check_mutations_fail(const Sandbox& sandbox, const std::vector<Mutation>& mutations) {
  for (const Mutation& mutation : mutations) {
    apply_mutation(sandbox, mutation);
  }
  CommandResult result = sandbox.run_selected();
  INFO(result);
  CHECK(result.exit_code == 3);
  for (const Mutation& mutation : mutations) {
    CAPTURE(mutation.name);
    CHECK(result.failed.contains(mutation.name));
  }
  sandbox.revert_changes();
  return result;
}

CommandResult check_mutation(const Sandbox& sandbox, const Mutation& mutation) {
  return check_mutations_fail(sandbox, {mutation});
}

} // namespace td::testing
