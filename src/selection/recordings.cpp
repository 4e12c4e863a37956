#include "td/selection/recordings.hpp"

#include <algorithm>

namespace td::selection {

TraceIndex index_traces(const MapContents& map) {
  TraceIndex index;
  for (const Trace& trace : map.traces) {
    index[{trace.project, trace.framework}].push_back(&trace);
  }
  return index;
}

Recording find_latest_recording(const Traces& traces, const TestConfiguration& configuration) {
  const auto found = std::ranges::find_if(traces, [&](const Trace* trace) {
    return trace->is_discovery() && trace->configuration == configuration && !trace->is_from_budgeted_run;
  });
  if (found == traces.end()) {
    return {};
  }
  const Trace* discovery = *found;
  Recording recording{.discovery = discovery};
  std::map<std::pair<std::string_view, std::string_view>, const Trace*> newest;
  // An interrupted recording confirms the discovery trace, and leaves traces from another working tree at the
  // same commit.
  bool has_later_failure = false;
  for (const Trace* trace : traces) {
    if (trace->is_from_budgeted_run) {
      has_later_failure = has_later_failure ||
                          (trace->configuration == configuration && trace->outcome != TraceOutcome::passed &&
                           trace->recorded > discovery->confirmed);
    } else if (trace->configuration == configuration && trace->head == discovery->head &&
               (trace == discovery || (!trace->is_discovery() && trace->manifest == discovery->manifest))) {
      recording.traces.push_back(trace);
      newest.try_emplace({trace->class_name, trace->method}, trace);
    }
  }
  const auto has_passed = [&](std::string_view class_name, std::string_view method) {
    const auto entry = newest.find({class_name, method});
    return entry != newest.end() && entry->second->outcome == TraceOutcome::passed;
  };
  const auto has_class_passed = [&](const TestClass& test_class) {
    return has_passed(test_class.name, {}) ||
           (!test_class.methods.empty() &&
            std::ranges::all_of(test_class.methods, [&](const std::string& method) {
              return has_passed(test_class.name, method);
            }));
  };
  recording.is_complete = discovery->outcome == TraceOutcome::passed && !has_later_failure &&
                          std::ranges::all_of(discovery->discovered_classes, has_class_passed);
  return recording;
}

std::vector<const Dependency*> collect_dependencies(const MapContents& map, const Traces& traces) {
  std::vector<const Dependency*> dependencies;
  std::vector<bool> is_collected(map.dependencies.size());
  for (const Trace* trace : traces) {
    for (const DependencyId id : trace->get_dependency_ids()) {
      if (!is_collected[id]) {
        is_collected[id] = true;
        dependencies.push_back(&map.dependencies[id]);
      }
    }
  }
  return dependencies;
}

} // namespace td::selection
