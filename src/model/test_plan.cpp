#include "td/model/test_plan.hpp"

#include <algorithm>

namespace td {

std::vector<TestClass> ModuleSelection::get_discovered_classes() const {
  std::vector<TestClass> discovered;
  if (is_validated) {
    for (const ClassSelection& selection : classes) {
      discovered.emplace_back(selection.test_class).selected_methods.clear();
    }
  }
  return discovered;
}

std::vector<TestClass> ModuleSelection::get_selected_classes() const {
  std::vector<TestClass> selected;
  for (const ClassSelection& selection : classes) {
    if (selection.action == ClassAction::run) {
      selected.push_back(selection.test_class);
    }
  }
  return selected;
}

bool ModuleSelection::includes_class(const std::string& class_name) const {
  return action == ModuleAction::run_unfiltered ||
         std::ranges::any_of(classes, [&](const ClassSelection& selection) {
           return selection.action == ClassAction::run && selection.test_class.name == class_name;
         });
}

bool ModuleSelection::includes_test(const TestResult& test) const {
  return action == ModuleAction::run_unfiltered ||
         std::ranges::any_of(classes, [&](const ClassSelection& selection) {
           const std::vector<std::string>& methods = selection.test_class.selected_methods;
           return selection.action == ClassAction::run && selection.test_class.name == test.class_name &&
                  (methods.empty() || std::ranges::count(methods, test.method) > 0);
         });
}

} // namespace td
