#include "class_filter.hpp"

#include "td/base/text.hpp"
#include "td/test_config/filter.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace td::frameworks {

StringList get_filter_names(const TestClass& test_class) {
  return test_class.selectors.empty() ? StringList{test_class.name} : test_class.selectors;
}

StringList get_filter_names(const std::vector<TestClass>& classes) {
  StringList all;
  for (const TestClass& test_class : classes) {
    append_strings(all, get_filter_names(test_class));
  }
  return all;
}

StringList get_unselected_names(const Selection& selection) {
  std::set<std::string> selected;
  for (const std::string& name : get_filter_names(selection.classes)) {
    selected.insert(to_lower(name));
  }
  StringList others = get_filter_names(selection.discovered_classes);
  std::erase_if(others, [&](const std::string& name) { return selected.contains(to_lower(name)); });
  return others;
}

// There is no prefix operator, and "N.C." is also a substring of "Other.N.C.M". The term for each class
// therefore excludes the longer names that contain its name. No test of the class can contain one of those.
std::string make_substring_filter(const Selection& selection) {
  StringList terms;
  std::vector<TestClass> complete_classes;
  for (const TestClass& selected_class : selection.classes) {
    for (const std::string& method : selected_class.selected_methods) {
      terms.push_back("FullyQualifiedName=" + test_config::escape_filter_value(
                                                  get_filter_names(selected_class).front() + "." + method));
    }
    if (selected_class.selected_methods.empty()) {
      complete_classes.push_back(selected_class);
    }
  }
  const StringList names = get_filter_names(complete_classes);
  std::map<std::string, std::set<std::string>, std::less<>> longer_names;
  for (const std::string& name : names) {
    longer_names[to_lower(name)];
  }
  for (const std::string& other : get_unselected_names({selection.discovered_classes, complete_classes})) {
    const std::string lower = to_lower(other) + ".";
    for (std::size_t dot = lower.find('.'); dot != std::string::npos; dot = lower.find('.', dot + 1)) {
      for (std::size_t start = 0; start < dot; ++start) {
        if (const auto part = longer_names.find(std::string_view(lower).substr(start, dot - start));
            part != longer_names.end()) {
          part->second.insert(other);
        }
      }
    }
  }
  for (const std::string& name : names) {
    StringList conditions{fmt::format("FullyQualifiedName~{}.", test_config::escape_filter_value(name))};
    for (const std::string& other : longer_names[to_lower(name)]) {
      conditions.push_back(fmt::format("FullyQualifiedName!~{}.", test_config::escape_filter_value(other)));
    }
    terms.push_back(conditions.size() == 1 ? conditions.front() : "(" + join(conditions, "&") + ")");
  }
  return join(terms, "|");
}

} // namespace td::frameworks
