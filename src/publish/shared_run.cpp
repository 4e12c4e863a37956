// Three files in the results directory coordinate the processes:
//   .lock     is locked exclusively around every access to the other two;
//   .members  has a shared lock from each process in the run, which avoids relying on process IDs;
//   .json     contains the state.
// The operating system releases both locks when a process exits. Each step is written to the state before it
// is executed, so the next process completes what a killed process or an unavailable service left unfinished.

#include "shared_run.hpp"

#include "report_files.hpp"
#include "td/base/hash.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>

namespace td::publish {

namespace {

constexpr Seconds k_run_poll_interval{0.1};

// Opens `path` without locking it, and creates it if necessary. Throws Error if it cannot be opened.
// Destroying the result releases its lock. The lock belongs to the process, and closing any descriptor of
// `path` releases it, so this must not be called while the process has a lock on `path`.
std::unique_ptr<boost::interprocess::file_lock> open_lock_file(const fs::path& path) {
  if (!std::ofstream(path, std::ios::app)) {
    throw Error(fmt::format("cannot open {}: {}", path.string(), std::strerror(errno)));
  }
  return std::make_unique<boost::interprocess::file_lock>(path.c_str());
}

} // namespace

struct SharedRun::State {
  int run_id = 0;                     // Zero if no run is in progress.
  int incomplete_count = 0;           // The number of members that have not published all their results.
  std::map<int, bool> pending_closes; // Maps the ID of each run to close to true if it is aborted.
};

SharedRun::SharedRun(AzureConnection& connection, AzureApi& api, DiagnosticQueue& diagnostics,
                     const fs::path& directory, const std::string& name)
    : m_connection(connection), m_api(api), m_diagnostics(diagnostics),
      m_path_prefix(directory / fmt::format("td-azdo.{}.{}", connection.get_build().id,
                                            to_hex(hash_bytes(connection.get_build().project_url)))) {
  std::unique_ptr<FileLock> state_lock;
  if (m_diagnostics.try_step("share the Azure DevOps test run with other processes", [&] {
        create_results_directory(directory);
        state_lock = lock_state();
      })) {
    join_run(name);
  } else {
    m_id = m_api.create_run(name);
  }
}

void SharedRun::join_run(const std::string& name) {
  State state = read_state();
  close_abandoned_run(state);
  auto membership_lock = open_lock_file(get_file_path(".members"));
  if (!membership_lock->try_lock_sharable()) {
    throw Error(
        fmt::format("another process has an exclusive lock on {}", get_file_path(".members").string()));
  }
  if (state.run_id == 0) {
    state.run_id = m_api.create_run(name);
    m_is_owner = true;
  }
  m_id = state.run_id;
  ++state.incomplete_count;
  write_state(state);
  m_membership_lock = std::move(membership_lock);
}

void SharedRun::leave_run(bool is_complete) {
  // A test or a concurrent step may have emptied the results directory.
  if (!m_membership_lock || !fs::exists(get_file_path(".json"))) {
    if (!m_membership_lock || m_is_owner) {
      m_api.close_run(m_id, !is_complete);
    }
    return;
  }
  const Stopwatch stopwatch;
  while (true) {
    {
      const std::unique_ptr<FileLock> state_lock = lock_state();
      State state = read_state();
      if (m_membership_lock && is_complete && state.run_id == m_id) {
        --state.incomplete_count;
        write_state(state);
      }
      m_membership_lock.reset();
      if (state.run_id != m_id || close_abandoned_run(state) || !m_is_owner ||
          m_connection.is_stop_requested()) {
        return;
      }
    }
    if (stopwatch.get_elapsed() > m_connection.get_retry_policy().peer_timeout) {
      m_diagnostics.add_warning("other td processes are still publishing to the Azure DevOps test run; the "
                                "last of them will close it");
      return;
    }
    m_connection.sleep_for(k_run_poll_interval);
  }
}

bool SharedRun::close_abandoned_run(State& state) {
  const bool is_abandoned = state.run_id != 0 && !has_members();
  if (is_abandoned) {
    state.pending_closes[state.run_id] = state.incomplete_count > 0;
    state.run_id = 0;
    state.incomplete_count = 0;
    write_state(state);
  }
  if (state.run_id == 0) {
    close_pending_runs(state);
  }
  return is_abandoned;
}

void SharedRun::close_pending_runs(State& state) {
  for (auto entry = state.pending_closes.begin(); entry != state.pending_closes.end();) {
    const auto [run_id, is_aborted] = *entry;
    try {
      m_api.close_run(run_id, is_aborted);
    } catch (const UnavailableError& error) {
      m_diagnostics.add_warning(fmt::format(
          "cannot close Azure DevOps test run {}: {}; the next td process of this build will try again",
          run_id, error.what()));
      return;
    } catch (const Error& error) {
      m_diagnostics.add_warning(
          fmt::format("cannot close Azure DevOps test run {}: {}", run_id, error.what()));
    }
    entry = state.pending_closes.erase(entry);
    write_state(state);
  }
}

std::unique_ptr<SharedRun::FileLock> SharedRun::lock_state() {
  auto state_lock = open_lock_file(get_file_path(".lock"));
  for (const Stopwatch stopwatch; !state_lock->try_lock(); m_connection.sleep_for(k_run_poll_interval)) {
    if (stopwatch.get_elapsed() > m_connection.get_retry_policy().peer_timeout) {
      throw Error(fmt::format("timeout while waiting for the lock on {}", get_file_path(".lock").string()));
    }
  }
  return state_lock;
}

bool SharedRun::has_members() const {
  return !open_lock_file(get_file_path(".members"))->try_lock();
}

SharedRun::State SharedRun::read_state() const {
  if (!fs::exists(get_file_path(".json"))) {
    return {};
  }
  try {
    const auto json = nlohmann::json::parse(read_file(get_file_path(".json")));
    return {json.at("run"), json.at("incomplete"), json.at("closing")};
  } catch (const nlohmann::json::exception& error) {
    m_diagnostics.add_detail(
        fmt::format("ignoring the corrupt state file {}: {}", get_file_path(".json").string(), error.what()));
    return {};
  }
}

void SharedRun::write_state(const State& state) const {
  write_file(get_file_path(".new"), nlohmann::json{{"run", state.run_id},
                                                   {"incomplete", state.incomplete_count},
                                                   {"closing", state.pending_closes}}
                                        .dump());
  fs::rename(get_file_path(".new"), get_file_path(".json"));
}

fs::path SharedRun::get_file_path(std::string_view extension) const {
  return fs::path(m_path_prefix) += extension;
}

} // namespace td::publish
