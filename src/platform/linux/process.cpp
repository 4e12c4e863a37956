#include "td/platform/process.hpp"

#include "boost_process.hpp"
#include "process_groups.hpp"
#include "td/base/error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

namespace td::platform {

namespace {

// Runs in the child between fork and exec. Redirects its output to `output` unless that is negative. Returns
// false if it cannot change to `directory`.
bool prepare_child(const char* directory, int output) {
  // In a new session, one signal to the process group is delivered to all descendants of the child.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  return *directory == '\0' || chdir(directory) == 0;
}

} // namespace

struct Child::State {
  pid_t pid = 0;
  int pidfd = -1;
  // This is a memory file. Unlike a pipe, it never fills up, and reading it does not block while a surviving
  // grandchild keeps it open.
  int output = -1;
  off_t output_offset = 0;
  bool may_leave_servers = false;
  std::optional<ProcessExit> exit;

  ~State() {
    if (pid != 0) {
      if (!exit || exit->signal != 0) {
        kill_process_group(pid);
      } else if (!may_leave_servers) {
        kill(-pid, SIGKILL);
      }
      unregister_process_group(pid);
      waitpid(pid, nullptr, 0);
    }
    for (const int descriptor : {pidfd, output}) {
      if (descriptor >= 0) {
        close(descriptor);
      }
    }
  }
};

Child::Child(const Command& command, Output output) : m_state(std::make_unique<State>()) {
  throw_if_interrupted();
  const std::optional<fs::path> program = find_program(command.program);
  if (!program) {
    throw Error(fmt::format("cannot start {}: it is not in PATH", command.program));
  }
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : command.environment) {
    environment[name] = value;
  }
  m_state->may_leave_servers = command.may_leave_servers;
  if (output == Output::capture) {
    m_state->output = memfd_create("output", MFD_CLOEXEC);
    fcntl(m_state->output, F_SETFL, O_APPEND);
  }
  std::error_code error;
  bp::child child(
      bp::exe = program->string(), bp::args = command.arguments, environment, error,
      bp::extend::on_exec_setup = [&](auto& executor) {
        if (!prepare_child(command.directory.c_str(), m_state->output)) {
          executor.set_error({errno, std::system_category()}, "chdir");
          _exit(EXIT_FAILURE);
        }
      });
  if (error) {
    throw Error(fmt::format("cannot start {}: {}", command.program, error.message()));
  }
  // Boost's wait cannot distinguish a signal from an exit code, and cannot be interrupted.
  child.detach();
  m_state->pid = child.id();
  register_process_group(m_state->pid);
  m_state->pidfd = static_cast<int>(syscall(SYS_pidfd_open, m_state->pid, 0));
  if (m_state->pidfd < 0) {
    throw Error(
        fmt::format("cannot monitor {}: pidfd_open failed: {}", command.program, std::strerror(errno)));
  }
}

Child::~Child() = default;

int Child::get_id() const {
  return m_state->pid;
}

ProcessExit Child::wait() {
  while (true) {
    if (const std::optional<ProcessExit> exit = wait_for(std::chrono::hours(1))) {
      return *exit;
    }
  }
}

std::optional<ProcessExit> Child::wait_for(Seconds timeout) {
  const Stopwatch stopwatch;
  while (!m_state->exit) {
    const double remaining_seconds = std::clamp((timeout - stopwatch.get_elapsed()).count(), 0.0, 3600.0);
    std::array<pollfd, 2> descriptors{{{m_state->pidfd, POLLIN, 0}, {get_interrupt_descriptor(), POLLIN, 0}}};
    poll(descriptors.data(), descriptors.size(), static_cast<int>(std::ceil(remaining_seconds * 1000)));
    throw_if_interrupted();
    // The child is not reaped yet, so that its pid still identifies its process group when that is killed.
    siginfo_t status{};
    waitid(P_PID, static_cast<id_t>(m_state->pid), &status, WEXITED | WNOHANG | WNOWAIT);
    if (status.si_pid != 0) {
      m_state->exit = status.si_code == CLD_EXITED ? ProcessExit{.code = status.si_status}
                                                   : ProcessExit{.signal = status.si_status};
    } else if (stopwatch.get_elapsed() >= timeout) {
      break;
    }
  }
  return m_state->exit;
}

std::string Child::take_output() {
  std::string text;
  std::array<char, 65536> buffer{};
  for (ssize_t size = 0;
       (size = pread(m_state->output, buffer.data(), buffer.size(), m_state->output_offset)) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
    m_state->output_offset += size;
  }
  return text;
}

ProcessResult run_process(const Command& command) {
  Child child(command);
  const ProcessExit exit = child.wait();
  return {exit, child.take_output()};
}

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return name;
  }
  const boost::filesystem::path found = bp::search_path(name);
  return found.empty() ? std::nullopt : std::optional(fs::absolute(found.string()));
}

std::optional<std::string> get_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

Environment get_variables() {
  Environment variables;
  for (const auto& entry : boost::this_process::environment()) {
    variables[entry.get_name()] = entry.to_string();
  }
  return variables;
}

} // namespace td::platform
