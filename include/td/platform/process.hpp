#pragma once

#include "td/base/files.hpp"
#include "td/base/time.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace td::platform {

// Maps the names of environment variables to their values.
using Environment = std::map<std::string, std::string>;

struct Command {
  std::string program; // A path, or a name to look up in PATH.
  std::vector<std::string> arguments;
  fs::path directory;      // If empty, the child inherits td's working directory.
  Environment environment; // Extends and overrides td's environment.
  // If set, descendants such as build servers survive a normal exit of the child. They are still killed if
  // the child is terminated early.
  bool may_leave_servers = false;
};

struct ProcessExit {
  int code = 0;
  int signal = 0; // Non-zero if a signal terminated the process. `code` is then meaningless.

  bool is_success() const { return code == 0 && signal == 0; }
};

enum class Output { capture, inherit };

// A running child process with empty standard input. The destructor kills the child and its descendants. An
// instance must not outlive the thread that created it.
class Child {
public:
  // Throws Error if `command` cannot be started.
  explicit Child(const Command& command, Output output = Output::capture);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int get_id() const;
  // Blocks until the child exits. Throws Interrupted after Ctrl-C.
  ProcessExit wait();
  // Is like wait, but returns nullopt if the child is still running after `timeout`.
  std::optional<ProcessExit> wait_for(Seconds timeout);
  // Returns the interleaved standard output and standard error since the previous call.
  std::string take_output();

private:
  struct State;
  std::unique_ptr<State> m_state;
};

struct ProcessResult {
  ProcessExit exit;
  std::string output;
};

// Runs `command` to completion and captures its output. Throws Error if it cannot be started.
ProcessResult run_process(const Command& command);

// Returns the path of `name` in PATH, or nullopt. Returns `name` itself if it contains a slash.
std::optional<fs::path> find_program(const std::string& name);
// Returns the value of the environment variable `name`, or nullopt if it is unset.
std::optional<std::string> get_variable(const std::string& name);
Environment get_variables();

// Starts a helper process that kills td's children and removes its temporary files if td is killed. It must
// be constructed before any thread or TemporaryDirectory.
class ProcessReaper {
public:
  ProcessReaper();
  ProcessReaper(const ProcessReaper&) = delete;
  ProcessReaper& operator=(const ProcessReaper&) = delete;
  ~ProcessReaper();

private:
  TemporaryDirectory m_directory;
};

// Installs handlers for SIGINT, SIGTERM and SIGHUP. After one of them, every wait in every thread throws
// Interrupted.
void catch_interrupts();
void throw_if_interrupted();
// Returns a file descriptor that becomes readable when td is interrupted, for use in event loops.
int get_interrupt_descriptor();

} // namespace td::platform
