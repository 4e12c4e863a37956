#include "edited_assembly.hpp"

using td::testing::EditedAssembly;

TEST_CASE_METHOD(EditedAssembly, "the offset in the id of a Razor tag helper is not a dependency") {
  append_methods("MovedTagHelper");
  append_methods("EditedView");
  append_methods("EditedHexLiteral");
  CHECK(explain_edits() ==
        std::set<std::string>{"EditedHexLiteral.Read() changed", "EditedView.Read() changed"});
}
