#include "edited_assembly.hpp"
#include "td/trace_log/hook_table.hpp"

using namespace td;
using testing::EditedAssembly;

namespace {

std::uint16_t make_detail(MemberKind kind, bool ignores_case = false) {
  return MemberList{kind, true}.to_byte() | (ignores_case ? trace_log::k_ignore_case_bit : 0);
}

} // namespace

TEST_CASE_METHOD(EditedAssembly, "a lookup by name depends only on the members that the name can match") {
  using enum MemberKind;
  // clang-format off
  const auto [kind, name, is_stale] = GENERATE(table<MemberKind, std::string, bool>({
      {methods, "", true}, {methods, "*", true}, {methods, "Unchanged", false}, {methods, "Absent", false},
      {methods, "Overloaded", true}, {methods, "Removed", true}, {methods, "NewHelper", true},
      {methods, "newhelper", false}, {methods, "New*", true}, {methods, "<NewHelper>b__0_0", true},
      {methods, "set_Settable", true}, {methods, "get_Settable", false},
      {constructors, ".ctor", true}, {constructors, "Unchanged", false},
      {properties, "UnchangedProperty", false}, {properties, "Settable", true},
      {fields, "UnchangedField", false}, {fields, "NewField", true},
      {events, "UnchangedEvent", false}, {events, "Unchanged*", false}, {events, "NewEvent", true},
      {nested_types, "UnchangedType", false}, {nested_types, "NewType", true},
      {nested_types, "Namespace.NewType", true}, {nested_types, "Escaped\\,*", true}}));
  // clang-format on
  CAPTURE(name);
  append_lookup("Members", make_detail(kind), name);
  CHECK(explain_edits().empty() != is_stale);
}

TEST_CASE_METHOD(EditedAssembly, "a class whose name is no type depends on the declarations of all types") {
  scope.classes = {"<renamed fixtures>"};
  const std::set<std::string> explanations = explain_edits();
  CHECK(explanations.contains("the list of types in Edits.dll changed"));
  CHECK(explanations.contains("the methods of Members changed"));
  CHECK(std::ranges::count(analyze_records().dependencies, DependencyKind::content, &Dependency::kind) == 0);
}

TEST_CASE_METHOD(EditedAssembly, "a lookup that ignores case depends on each spelling of its name") {
  append_lookup("Members", make_detail(MemberKind::methods, true), "unchanged");
  CHECK(explain_edits().empty());
  append_lookup("Members", make_detail(MemberKind::methods, true), "newhelper");
  CHECK(explain_edits().size() == 1);
}

TEST_CASE_METHOD(EditedAssembly,
                 "a lookup of a nested type depends on the assemblies that its siblings require") {
  append_lookup("NewNestedBase", make_detail(MemberKind::nested_types), "UnchangedType");
  CHECK(explain_edits().size() == 1);
}

TEST_CASE_METHOD(EditedAssembly, "a lookup depends on the entire list if code reads metadata tokens") {
  append_lookup("Members", make_detail(MemberKind::fields), "UnchangedField");
  append_methods("TokenReader");
  CHECK(explain_edits() == std::set<std::string>{"the fields of Members changed"});
}

TEST_CASE_METHOD(EditedAssembly, "a member name that may be a secret is replaced by the entire list") {
  checkout.secrets = {"opensesameopensesame"};
  append_lookup("Members", make_detail(MemberKind::fields), "OpenSesameOpenSesame");
  for (const Dependency& dependency : analyze_records().dependencies) {
    CHECK_THAT(dependency.detail, !Catch::Contains("Sesame"));
  }
  CHECK(explain_edits() == std::set<std::string>{"the fields of Members changed"});
}

TEST_CASE_METHOD(EditedAssembly, "the reason for a stale lookup names the member") {
  append_lookup("Members", make_detail(MemberKind::methods), "Overloaded");
  CHECK(explain_edits() == std::set<std::string>{"the methods named Overloaded in Members changed"});
}
