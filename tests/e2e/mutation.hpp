#pragma once

#include "checks.hpp"
#include "support/projects.hpp"

#include <functional>

namespace td::testing {

using EditFunction = std::function<void(const Sandbox&)>;

// A test class, and an edit that makes it fail.
struct Mutation {
  std::string name;
  // C# for src/Lib/NAME.cs, in the namespace ForNAME.
  std::string library_source;
  // The expression that the class asserts. If it is empty, `test_source` must define the class.
  std::string condition;
  // The edit replaces `old_text` with `new_text` in `library_source` if it occurs there, else in
  // `test_source`.
  std::string old_text;
  std::string new_text;
  // C# for tests/Tests/NAME.cs.
  std::string test_source;
  // If set, replaces the edit that `old_text` and `new_text` describe.
  EditFunction custom_edit;
};

// Returns the projects src/Lib and tests/Tests with the classes of `mutations`, and with the class
// Unaffected, which uses the library and depends on no edit.
Files make_mutation_files(const std::vector<Mutation>& mutations = {});

Names get_class_names(const std::vector<Mutation>& mutations);

void apply_mutation(const Sandbox& sandbox, const Mutation& mutation);

// Applies all `mutations`, and checks that `td test` runs exactly their classes and that each fails. Then
// checks that each class is selected by its edit without the others. `dotnet_arguments` are those of `dotnet
// test`.
void check_mutations(const Sandbox& sandbox, const std::vector<Mutation>& mutations,
                     const Strings& dotnet_arguments = {});

// Applies only `mutation`, and checks that the plan selects its class. It may select others too. Returns the
// plan.
AffectedPlan check_mutation_is_selected(const Sandbox& sandbox, const Mutation& mutation);

// Applies all `mutations`, and checks that each of their classes runs and fails. Other classes may run too.
CommandResult check_mutations_fail(const Sandbox& sandbox, const std::vector<Mutation>& mutations);

// Applies only `mutation`, and checks that its class runs and fails. Other classes may run too.
CommandResult check_mutation(const Sandbox& sandbox, const Mutation& mutation);

} // namespace td::testing
