#include "td/base/error.hpp"
#include "td/commands/commands.hpp"
#include "td/platform/cancellation.hpp"
#include "td/recording/worker_pool.hpp"
#include "test.hpp"
#include "tree_monitor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

namespace {

using Paths = std::vector<std::string>;

constexpr Seconds k_stop_poll_interval{0.05};
// The limit for consecutive runs that start only because files other than build inputs changed during the
// previous one.
constexpr int k_max_repetition_count = 2;

// Returns true if `path` is compiled or configures a build. Tests may write other files, which must not
// cancel their own run.
bool is_build_input(const msbuild::Workspace& workspace, const std::string& path) {
  const std::string extension = fs::path(path).extension().string();
  return std::ranges::any_of(workspace.projects, [&](const msbuild::Project& project) {
    // A stored evaluation does not list newer source files.
    const auto has_same_extension = [&](const std::string& source) { return source.ends_with(extension); };
    return project.sources.contains(path) || project.build_files.contains(path) ||
           (!extension.empty() && std::ranges::any_of(project.sources, has_same_extension) &&
            project.can_include_file(path));
  });
}

// A file that git is rewriting, as during a checkout, is not an error here.
Paths poll_changes(TreeMonitor& monitor, Logger& logger) {
  try {
    return monitor.wait_for_changes(k_stop_poll_interval);
  } catch (const Error& error) {
    logger.print_detail(error.what());
    return {};
  }
}

// Collects the changes during a run, and cancels it at the first change of a build input.
void monitor_run(const std::stop_token& stop_token, const msbuild::Workspace& workspace, TreeMonitor& monitor,
                 Paths& changes, Logger& logger) {
  try {
    while (!stop_token.stop_requested()) {
      const Paths paths = poll_changes(monitor, logger);
      changes.insert(changes.end(), paths.begin(), paths.end());
      if (std::ranges::any_of(paths,
                              [&](const std::string& path) { return is_build_input(workspace, path); })) {
        return platform::cancel_waits();
      }
    }
  } catch (const Interrupted&) {
    return; // The run is interrupted too.
  }
}

class WatchLoop {
public:
  WatchLoop(const Options& options, Terminal& terminal)
      : m_initial_options(options), m_terminal(terminal),
        m_suite(options.directory, options.dotnet_arguments, options.map),
        m_monitor(options.directory, [this](const std::string& path) { return m_suite.is_map_file(path); }) {}

  [[noreturn]] void run_forever() {
    for (int repetition_count = 0;;) {
      Paths changes;
      const bool is_finished = run_once(changes);
      repetition_count = is_finished ? repetition_count + 1 : 0;
      if (is_finished && (changes.empty() || repetition_count > k_max_repetition_count)) {
        repetition_count = 0;
        changes = wait_for_save();
      }
      m_terminal.print_message(
          fmt::format("{}{} changed.", changes.empty() ? "A file" : changes.front(),
                      changes.size() > 1 ? fmt::format(" and {} more", changes.size() - 1) : ""));
    }
  }

private:
  // Reads td.json and the map.
  void prepare_session() {
    m_session.reset();
    m_options = m_initial_options.reload();
    m_options.records_traces = true;
    m_options.reports = {.github = false};
    m_session.emplace(m_options, m_terminal).load_map();
  }

  // Returns false if a change canceled the run. Sets `changes` to the paths that changed meanwhile.
  bool run_once(Paths& changes) {
    bool is_finished = true;
    try {
      if (!m_session) {
        prepare_session();
      }
      m_session->started = std::chrono::system_clock::now();
      m_session->workers = m_workers ? &*m_workers : &m_workers.emplace();
      const bool is_modeled = m_session->try_load_suite();
      const std::jthread monitor_thread([&](const std::stop_token& stop_token) {
        monitor_run(stop_token, m_session->suite.workspace, m_monitor, changes, m_terminal);
      });
      run_loaded_tests(*m_session, is_modeled);
    } catch (const Interrupted&) {
      is_finished = false;
    } catch (const Error& error) {
      m_terminal.print_warning(error.what());
    }
    m_session.reset();
    // A cancellation may also have arrived after the run's last wait.
    try {
      platform::throw_if_interrupted();
    } catch (const Interrupted&) {
      m_workers.reset();
      platform::clear_cancellation();
      is_finished = false;
    }
    return is_finished;
  }

  Paths wait_for_save() {
    try {
      prepare_session();
    } catch (const Error&) {
      m_session.reset(); // The next run reports the error.
    }
    m_terminal.print_message("Waiting for changes. Press Ctrl-C to stop.");
    Paths changes;
    while (changes.empty()) {
      platform::throw_if_interrupted();
      changes = poll_changes(m_monitor, m_terminal);
    }
    if (std::ranges::count(changes, "td.json") > 0) {
      m_session.reset();
    }
    return changes;
  }

  const Options& m_initial_options;
  Terminal& m_terminal;
  suite::TestSuite m_suite; // Only identifies the map's files.
  TreeMonitor m_monitor;
  Options m_options;
  std::optional<Session> m_session;
  std::optional<recording::WorkerPool> m_workers;
};

} // namespace

void run_watch_command(const Options& options, Terminal& terminal) {
  WatchLoop(options, terminal).run_forever();
}

} // namespace td::commands
