#pragma once

#include "td/commands/priority_options.hpp"
#include "td/publish/reporter.hpp"
#include "td/recording/options.hpp"
#include "td/selection/rules.hpp"
#include "td/selection/shards.hpp"

namespace td::commands {

// The command line and td.json.
struct Options {
  fs::path directory; // The absolute directory in which the user's `dotnet test` would run.
  fs::path map;       // Empty for the default.
  std::vector<std::string> dotnet_arguments;
  selection::Rules rules;
  selection::Shard shard;
  publish::ReportOptions reports;

  std::string base; // Empty for the default.
  // The option or environment variable that requests all tests, if there is one.
  std::optional<std::string> run_all;
  // Paths that count as changed in addition to git's. An audit mutates a project's output, and lists it here.
  std::vector<std::string> also_changed;
  bool dry_run = false;
  bool shadow = false;
  bool records_traces = false; // `td test` also stores the traces of the classes that it runs.
  PriorityOptions priority;

  bool full = false; // Records all classes, even those with valid traces.
  recording::Options recording;

  // Returns these options for the current content of td.json. Throws Error if that is invalid.
  std::function<Options()> reload;
};

} // namespace td::commands
