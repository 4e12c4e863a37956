#include "expected_classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace td::coverage {

namespace {

// Returns those of `traces` that have the coverage of the entire class or of each of `methods`, or none.
Traces choose_traces(const MapContents& map, const Traces& traces, const std::vector<std::string>& methods) {
  const auto find_trace = [&](const std::string& method) {
    return std::ranges::find_if(traces, [&](const Trace* trace) {
      return trace->method == method && trace->outcome != TraceOutcome::crashed &&
             trace->outcome != TraceOutcome::hung && has_coverage(map, *trace);
    });
  };
  if (const auto class_trace = find_trace({}); class_trace != traces.end()) {
    return {*class_trace};
  }
  Traces chosen;
  for (const std::string& method : methods) {
    const auto method_trace = find_trace(method);
    if (method_trace == traces.end()) {
      return {};
    }
    chosen.push_back(*method_trace);
  }
  return chosen;
}

// Returns the traces of the selected `test_class` whose dependencies are complete and unchanged.
Traces find_unchanged_traces(const ClassSelection& test_class) {
  if (std::holds_alternative<reason::SharedState>(test_class.reason) ||
      std::holds_alternative<reason::LinkedPath>(test_class.reason)) {
    return {};
  }
  return std::holds_alternative<reason::NotPassed>(test_class.reason) ? Traces{test_class.trace}
                                                                      : test_class.valid_traces;
}

bool is_untraceable(const Trace* trace) {
  return trace != nullptr && trace->outcome == TraceOutcome::untraceable;
}

} // namespace

ExpectedClasses::ExpectedClasses(const suite::TestSuite& suite, const MapContents& map,
                                 suite::CurrentBuild& build, std::size_t module,
                                 MeasuredAssemblies& assemblies)
    : m_tests(suite.modules[module]), m_map(map), m_build(build), m_module(module), m_assemblies(assemblies),
      m_reader(map, module, build.get_output(module), assemblies) {}

Traces ExpectedClasses::find_valid_traces(const ModuleSelection& selection,
                                          const ClassSelection& test_class) {
  if (selection.is_validated) {
    return is_untraceable(test_class.trace) ? Traces() : test_class.valid_traces;
  }
  // The module was pruned, so its traces have not been compared with the build.
  if (!m_validator) {
    m_validator.emplace(m_build.make_validator(m_module));
  }
  return m_validator->validate_class(test_class.test_class).valid_traces;
}

bool ExpectedClasses::add_traces(const Traces& traces, bool may_be_confirmed, bool can_run) {
  OutdatedMethods outdated;
  for (const Trace* trace : traces) {
    outdated.merge(m_reader.add_trace(*trace, may_be_confirmed));
  }
  const bool is_complete = std::ranges::includes(m_remeasured_methods, outdated);
  if (can_run) {
    m_remeasured_methods.merge(outdated);
  }
  return is_complete;
}

std::vector<UnmeasuredClass> ExpectedClasses::add_selection(const ModuleSelection& selection,
                                                            const selection::Shard& shard) {
  const std::string& project = m_tests.tests.name;
  const std::string& framework = m_tests.tests.target.framework;
  if (selection.classes.empty() || (!selection.is_validated && selection.action != ModuleAction::skip)) {
    m_expects_module = !std::holds_alternative<reason::OtherShard>(selection.reason) &&
                       (selection.action != ModuleAction::skip ||
                        !std::holds_alternative<reason::NoTestsDiscovered>(selection.reason));
    return {};
  }
  // The fastest class with outdated coverage of a method measures it again.
  std::vector<std::size_t> order(selection.classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::less(), [&](std::size_t index) {
    return std::pair(selection.classes[index].recorded_duration, index);
  });
  std::vector<UnmeasuredClass> additions;
  for (const std::size_t index : order) {
    const ClassSelection& entry = selection.classes[index];
    TestClass test_class = entry.test_class;
    if (entry.action == ClassAction::run_in_other_shard) {
      continue;
    }
    if (entry.action != ClassAction::skip && test_class.selected_methods.empty()) {
      m_classes[test_class.name] = {
          test_class,
          is_untraceable(entry.trace)
              ? Traces()
              : choose_traces(m_map, find_unchanged_traces(entry), test_class.methods),
          is_untraceable(entry.trace)};
      continue;
    }
    std::vector<std::string> skipped_methods = test_class.methods;
    std::erase_if(skipped_methods, [&](const std::string& method) {
      return std::ranges::count(test_class.selected_methods, method) > 0;
    });
    const Traces traces = choose_traces(m_map, find_valid_traces(selection, entry), skipped_methods);
    const bool is_in_shard = shard.contains_class(project, framework, test_class.name);
    // A split class does not show which of its traces a canary confirmed.
    const bool may_be_confirmed = std::holds_alternative<reason::StartupUnchanged>(entry.reason) ||
                                  (entry.is_split && selection.is_validated);
    const bool is_complete = add_traces(traces, may_be_confirmed, is_in_shard) && !traces.empty();
    if (!is_complete && is_in_shard) {
      test_class.selected_methods.clear();
      additions.push_back({m_module, index, !traces.empty()});
    }
    if (entry.action != ClassAction::skip || (!is_complete && is_in_shard)) {
      m_classes[test_class.name] = {.test_class = test_class, .is_untraceable = is_untraceable(entry.trace)};
    }
  }
  return additions;
}

void ExpectedClasses::add_profiled_job(const execution::Job& job) {
  for (const TestClass& test_class : job.classes ? *job.classes : job.discovered_classes) {
    m_profiled_classes.insert(test_class.name);
    m_classes.erase(test_class.name);
  }
  if (!job.classes) {
    m_is_entirely_profiled = true;
    m_expects_module = false;
    m_classes.clear();
  }
}

void ExpectedClasses::add_new_traces(const MapContents& map, Timestamp started) {
  std::map<std::string, Traces> traces_by_class;
  const Trace* discovery = nullptr;
  for (const Trace& trace : map.traces) {
    if (trace.project != m_tests.tests.name || trace.framework != m_tests.tests.target.framework) {
      continue;
    }
    if (trace.is_discovery() && trace.confirmed >= started) {
      discovery = &trace;
    } else if (trace.recorded >= started && trace.configuration == m_tests.configuration) {
      traces_by_class[trace.class_name].push_back(&trace);
    }
  }
  if (m_expects_module && discovery != nullptr) {
    m_expects_module = false;
    for (const TestClass& test_class : discovery->discovered_classes) {
      m_classes[test_class.name] = {test_class};
    }
  }
  TraceReader reader(map, m_module, m_build.get_output(m_module), m_assemblies);
  std::erase_if(m_classes, [&](const auto& entry) {
    const TestClass& test_class = entry.second.test_class;
    const Traces traces =
        choose_traces(map, traces_by_class[test_class.name],
                      test_class.selected_methods.empty() ? test_class.methods : test_class.selected_methods);
    return !traces.empty() && std::ranges::all_of(traces, [&](const Trace* trace) {
      return reader.add_trace(*trace, false).empty();
    });
  });
}

void ExpectedClasses::finish_module(const std::string& cause) {
  m_remeasured_methods.clear();
  std::erase_if(m_classes, [&](const auto& entry) {
    return !entry.second.substitutes.empty() && add_traces(entry.second.substitutes, false, false);
  });
  if (is_empty()) {
    return;
  }
  const std::string module_name = fmt::format("{} ({})", m_tests.tests.name, m_tests.tests.target.framework);
  if (!cause.empty() || m_expects_module) {
    return m_assemblies.add_unmeasured_tests(
        m_module,
        fmt::format("{} was not measured, since {}", module_name,
                    !cause.empty()                      ? cause
                    : m_tests.tests.unsupported.empty() ? "it has no traces under this test configuration"
                                                        : m_tests.tests.unsupported));
  }
  const auto& [name, first] = *m_classes.begin();
  m_assemblies.add_unmeasured_tests(
      m_module,
      fmt::format("{} in {} {}{}", name, module_name,
                  first.is_untraceable ? "is untraceable" : "has no valid trace with coverage",
                  m_classes.size() > 1 ? fmt::format(", and {} more were not measured", m_classes.size() - 1)
                                       : ""));
}

std::set<std::string> ExpectedClasses::describe_profiled_classes(Hash key) const {
  if (m_profiled_classes.size() == 1) {
    return m_profiled_classes;
  }
  std::set<std::string> labels;
  std::set<std::pair<std::string_view, std::string_view>> seen_tests;
  for (const Trace* trace : m_tests.traces) {
    const auto is_method = [&](DependencyId id) {
      return m_map.dependencies[id].key == key && is_code_kind(m_map.dependencies[id].kind);
    };
    if (!trace->is_discovery() &&
        (m_is_entirely_profiled || m_profiled_classes.contains(trace->class_name)) &&
        seen_tests.emplace(trace->class_name, trace->method).second &&
        std::ranges::any_of(trace->get_dependency_ids(), is_method)) {
      labels.insert(trace->class_name + " (ran this method when recorded)");
    }
  }
  if (labels.empty()) {
    labels.insert("a selected class of " + m_tests.tests.name);
  }
  return labels;
}

} // namespace td::coverage
