#include "map_file.hpp"
#include "td/base/text.hpp"
#include "td/commands/commands.hpp"
#include "td/map/map.hpp"
#include "td/report/reasons.hpp"
#include "td/selection/recordings.hpp"
#include "td/suite/test_suite.hpp"

#include <fmt/core.h>

namespace td::commands {

namespace {

// An explicit map path needs no repository.
fs::path get_map_file(const Options& options) {
  return options.map.empty() ? suite::resolve_map_file({}, git::Repository(options.directory).get_root())
                             : options.map;
}

std::string describe_configuration(const TestConfiguration& configuration) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : configuration) {
    parts.push_back(name + " " + value);
  }
  return join(parts, ", ");
}

void print_recording(const selection::Recording& recording, Terminal& terminal) {
  const Trace& discovery = *recording.discovery;
  terminal.print_message(fmt::format("{} ({}): {}, recorded {} ago{}", discovery.project, discovery.framework,
                                     format_count(discovery.discovered_classes.size(), "class", "classes"),
                                     format_duration(std::chrono::system_clock::now() - discovery.confirmed),
                                     discovery.head.empty() ? "" : " at " + discovery.head.substr(0, 10)));
  terminal.print_message("  test configuration: " + describe_configuration(discovery.configuration));
  if (discovery.configuration.contains(k_format_key)) {
    return terminal.print_message(
        "  its traces are from an earlier version of td, and only their durations are used");
  }
  std::map<std::string_view, const Trace*> newest;
  for (const Trace* trace : recording.traces) {
    if (const auto [entry, is_new] = newest.try_emplace(trace->class_name, trace);
        !is_new && trace->method.empty() && !entry->second->method.empty()) {
      entry->second = trace;
    }
  }

  for (const TestClass& test_class : discovery.discovered_classes) {
    const Trace* trace = newest[test_class.name];
    if (trace == nullptr) {
      terminal.print_message(fmt::format("  {} has no trace yet", test_class.name));
    } else if (trace->outcome != TraceOutcome::passed) {
      terminal.print_message(
          fmt::format("  {} always runs: {}", test_class.name,
                      report::describe_reason(reason::NotPassed{trace->outcome, trace->untraceable_reason})));
    } else if (trace->is_order_dependent) {
      terminal.print_message("  " + report::describe_reason(reason::OrderDependent{test_class.name}));
    }
  }
}

} // namespace

void run_map_info_command(const Options& options, Terminal& terminal) {
  const fs::path file = get_map_file(options);
  const MapContents contents = map::load_map(file);
  terminal.print_message(fmt::format("{}: {:.1f} MB, {}", file.string(),
                                     static_cast<double>(fs::file_size(file)) / 1e6,
                                     format_count(contents.traces.size(), "trace", "traces")));
  for (const auto& [project, traces] : selection::index_traces(contents)) {
    std::set<TestConfiguration> configurations;
    for (const Trace* trace : traces) {
      if (trace->is_discovery() && configurations.insert(trace->configuration).second) {
        print_recording(selection::find_latest_recording(traces, trace->configuration), terminal);
      }
    }
  }
}

void run_map_merge_command(const Options& options, const std::vector<fs::path>& others, Terminal& terminal) {
  const fs::path file = get_map_file(options);
  create_map_directory(file);
  if (fs::exists(file) && !fs::is_empty(file)) {
    map::load_map(file); // Nothing is added to a corrupt map.
  }
  map::Writer writer(file);
  for (const fs::path& other : others) {
    writer.merge_map(map::load_map(other));
  }
  writer.evict_traces(std::chrono::system_clock::now());
  terminal.print_message(
      fmt::format("Merged {} into {}.", format_count(others.size(), "map", "maps"), file.string()));
}

} // namespace td::commands
