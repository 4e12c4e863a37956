#include "process_groups.hpp"
#include "td/platform/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <thread>

namespace td::platform {

namespace {

// The capacity far exceeds the number of concurrent children. The array is in memory shared with the reaper
// process, so that no messages are needed. A free slot is 0.
using ProcessGroups = std::array<std::atomic<pid_t>, 4096>;
ProcessGroups* process_groups = nullptr;

void replace_process_group(pid_t from, pid_t to) {
  for (std::size_t index = 0; process_groups != nullptr && index < process_groups->size(); ++index) {
    if (pid_t expected = from; (*process_groups)[index].compare_exchange_strong(expected, to)) {
      return;
    }
  }
}

// Returns the pid in `name` if that is the name of a .NET debugger or diagnostic pipe, and 0 otherwise.
pid_t parse_pipe_owner(std::string_view name) {
  pid_t owner = 0;
  for (const std::string_view prefix : {"clr-debug-pipe-", "dotnet-diagnostic-"}) {
    if (name.starts_with(prefix)) {
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), owner);
    }
  }
  return owner;
}

// Waits for the end of `parent_death_pipe`, then kills the registered groups and removes `directory`.
[[noreturn]] void run_reaper(int parent_death_pipe, const fs::path& directory) {
  setsid();
  dup2(parent_death_pipe, STDIN_FILENO);
  close_range(STDIN_FILENO + 1, ~0U, 0); // A reader of td's output must not wait for this process.
  std::error_code error;
  fs::current_path("/", error);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
  }
  for (const std::atomic<pid_t>& group : *process_groups) {
    if (group != 0) {
      kill_process_group(group);
    }
  }
  // A child that is being killed may still create files.
  for (int attempt = 0; attempt < 20 && (fs::remove_all(directory, error), error); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  _exit(0);
}

} // namespace

void register_process_group(pid_t group) {
  replace_process_group(0, group);
}

void unregister_process_group(pid_t group) {
  replace_process_group(group, 0);
}

void kill_process_group(pid_t group) {
  // The runtime does not remove its debugger pipes when it is killed. getpgid requires a live process, so the
  // group is stopped first and killed afterwards.
  kill(-group, SIGSTOP);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::temp_directory_path(ignored), ignored)) {
    if (const pid_t owner = parse_pipe_owner(entry.path().filename().native());
        owner == group || (owner > 0 && getpgid(owner) == group)) {
      fs::remove(entry.path(), ignored);
    }
  }
  kill(-group, SIGKILL);
}

ProcessReaper::ProcessReaper() {
  TemporaryDirectory::set_parent_directory(m_directory.get_path());
  void* shared_memory =
      mmap(nullptr, sizeof(ProcessGroups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> parent_death_pipe{};
  if (shared_memory == MAP_FAILED || pipe2(parent_death_pipe.data(), O_CLOEXEC) != 0) {
    return; // Without a reaper, td still cleans up unless it is killed.
  }
  process_groups = static_cast<ProcessGroups*>(shared_memory);
  if (fork() == 0) {
    run_reaper(parent_death_pipe[0], m_directory.get_path());
  }
  close(parent_death_pipe[0]); // The write end closes when td exits.
}

ProcessReaper::~ProcessReaper() {
  TemporaryDirectory::set_parent_directory({});
}

} // namespace td::platform
