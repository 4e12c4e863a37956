#pragma once

#include "td/selection/selector.hpp"

#include <algorithm>

namespace td::testing {

using Names = std::vector<std::string>;

// A map in memory. A dependency is valid unless its name is among the changed ones.
struct MapFixture {
  MapContents map;
  selection::Policy policy;
  selection::ModuleInput module{.project = "P", .framework = "net11.0", .changed_paths = Names()};
  TestConfiguration configuration;
  // What the code of the current build writes, by the name of a method or of a class.
  std::map<std::string, std::vector<selection::StateWrite>> current_writes;

  static Dependency make_method(const std::string& name) {
    return {.kind = DependencyKind::method, .key = hash_bytes(name), .name = name};
  }

  // Adds the most recent trace, which depends on `methods` and `others`. The next call invalidates the
  // result.
  Trace& add_trace(const std::string& class_name, const Names& methods, std::vector<Dependency> others = {}) {
    std::ranges::transform(methods, std::back_inserter(others), make_method);
    std::vector<DependencyId> ids;
    for (const Dependency& dependency : others) {
      ids.push_back(static_cast<DependencyId>(map.dependencies.size()));
      map.dependencies.push_back(dependency);
    }
    if (!class_name.empty() && std::ranges::count(module.classes, class_name, &TestClass::name) == 0) {
      module.classes.push_back({.name = class_name});
    }
    return *map.traces.insert(map.traces.begin(),
                              {.class_name = class_name,
                               .recorded = Timestamp(std::chrono::seconds(map.traces.size())),
                               .packed_dependencies = pack_dependency_ids(ids)});
  }

  Traces get_traces() const { return selection::index_traces(map)[{}]; }

  ModuleSelection select_tests(const std::set<std::string>& changed_names) {
    selection::TraceValidator validator(map, get_traces(), configuration, [&](const Dependency& dependency) {
      return is_marker(dependency.kind) || !changed_names.contains(dependency.name);
    });
    return selection::select_tests(
        policy, module, validator,
        {[&](const Dependency& method) { return current_writes[method.name]; },
         [&](const std::string& class_name, const std::set<Hash>&) { return current_writes[class_name]; }});
  }

  // Returns the selected classes, and "Class.Method" for those that are selected by method.
  Names select_names(const std::set<std::string>& changed_names) {
    Names names;
    for (const TestClass& test_class : select_tests(changed_names).get_selected_classes()) {
      for (const std::string& method : test_class.selected_methods) {
        names.push_back(test_class.name + "." + method);
      }
      if (test_class.selected_methods.empty()) {
        names.push_back(test_class.name);
      }
    }
    return names;
  }
};

} // namespace td::testing
