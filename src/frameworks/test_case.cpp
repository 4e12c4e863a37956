#include "td/frameworks/test_case.hpp"

#include <algorithm>

namespace td::frameworks {

bool is_method_selected(const TestClass& selected_class, const std::string& method) {
  return selected_class.selected_methods.empty() ||
         std::ranges::find(selected_class.selected_methods, method) != selected_class.selected_methods.end();
}

const Json& get_test_property(const Json& test_case, std::string_view id) {
  static const Json k_null;
  for (const Json& property : get_member(test_case, "Properties")) {
    if (get_string(get_member(property, "Key"), "Id") == id) {
      return get_member(property, "Value");
    }
  }
  return k_null;
}

std::string get_string_property(const Json& test_case, std::string_view id) {
  const Json& value = get_test_property(test_case, id);
  return value.is_string() ? value.get<std::string>() : "";
}

} // namespace td::frameworks
