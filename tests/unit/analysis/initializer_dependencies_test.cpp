#include "edited_assembly.hpp"

using namespace td;
using testing::EditedAssembly;

TEST_CASE_METHOD(EditedAssembly, "a pure initializer of a field that was not read is not a dependency") {
  append_methods("NewPureFields");
  const std::set<std::string> reasons = explain_edits();
  CAPTURE(reasons);
  CHECK(reasons.empty());
}

TEST_CASE_METHOD(EditedAssembly, "a pure initializer counts if its field was read") {
  const auto [type_name, field_name] =
      GENERATE(table<std::string, std::string>({{"ChangedValue", "Value"},
                                                {"ChangedElement", "Value"},
                                                {"NewInitializer", "Value"},
                                                {"ReorderedStore", "Other"}}));
  append_methods(type_name);
  CHECK(explain_edits() == std::set{"the initializer of " + type_name + "." + field_name + " changed"});
}

TEST_CASE_METHOD(EditedAssembly,
                 "an initializer that may throw or have side effects counts for each class that ran it") {
  const std::string type_name = GENERATE("NewCall", "NewArgument", "NewTypeArgument", "NewElementType",
                                         "NewLargeArray", "NewBranch", "NewForeignStore");
  CAPTURE(type_name);
  append_methods(type_name);
  CHECK_FALSE(explain_edits().empty());
}

TEST_CASE_METHOD(EditedAssembly, "a pure initializer counts if its field may be read without executed IL") {
  append_methods("NewPureFields");
  SECTION("by the runner, as a data source in another test class") {
    scope.discovered = {"EmptyTestClass", "NewPureFields"};
    append_methods("LaterReader");
    append_lookup("NewPureFields", MemberList{MemberKind::fields, true}.to_byte(), "Unread",
                  trace_log::Origin::runner);
    CHECK(explain_edits() == std::set<std::string>{"static NewPureFields() changed"});
  }
  SECTION("by reflection") {
    append_lookup("NewPureFields", MemberList{MemberKind::fields, true}.to_byte(), "Unread");
    CHECK_FALSE(explain_edits().empty());
  }
  SECTION("on another date") {
    const assembly::Token method =
        original.get_metadata().get_list(find_type("ReadOnLaterDate"), assembly::column::type_methods).first;
    // The second block calls LaterReader.
    records += testing::make_log_record(
        {.event = trace_log::Event::method_probed, .module = 1, .number = method.value},
        std::string("\1\0\1\1", 4));
    CHECK(explain_edits() == std::set<std::string>{"the initializer of NewPureFields.Unread changed"});
  }
}
