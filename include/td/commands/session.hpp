#pragma once

#include "td/commands/options.hpp"
#include "td/commands/terminal.hpp"
#include "td/selection/selector.hpp"
#include "td/suite/test_suite.hpp"

namespace td::recording {
class WorkerPool;
}

namespace td::commands {

class CoverageRun;

// The state that the steps of one command share. Lower modules receive only the members that they need.
struct Session {
  Session(const Options& command_options, Terminal& output);

  // Loads `map`. If that fails, leaves it empty and sets `map_error`.
  void load_map();
  // Loads the test projects, and `map` unless load_map has. Returns false if the user's command must run
  // unchanged; see TestSuite::load_projects.
  bool try_load_suite();
  // The same, but throws Error instead of returning false.
  void load_suite();
  selection::Policy get_policy(selection::Purpose purpose) const;

  Timestamp started = std::chrono::system_clock::now();
  const Options& options;
  Terminal& terminal;
  MapContents map;
  std::optional<std::string> map_error;
  bool is_map_loaded = false;
  suite::TestSuite suite;
  // If set, the workers that an earlier run of `td watch` has started.
  recording::WorkerPool* workers = nullptr;
  CoverageRun* coverage = nullptr; // Set while the command measures coverage, which needs all modules built.
};

} // namespace td::commands
