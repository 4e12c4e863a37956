#pragma once

#include "azure_api.hpp"

#include <boost/interprocess/sync/file_lock.hpp>

#include <memory>

namespace td::publish {

// An Azure DevOps test run that is shared by the concurrent td processes of a build that use the same results
// directory. A process may have only one instance at a time, because file locks belong to the process.
class SharedRun {
public:
  // Joins the run in progress in `directory`, or creates a run named `name` and becomes its owner.
  SharedRun(AzureConnection& connection, AzureApi& api, DiagnosticQueue& diagnostics,
            const fs::path& directory, const std::string& name);

  int get_id() const { return m_id; }

  // Leaves the run. The last process to leave closes it, as aborted unless every member passed true for
  // `is_complete`. The owner blocks until then, or until RetryPolicy::peer_timeout expires.
  void leave_run(bool is_complete);

private:
  struct State;
  using FileLock = boost::interprocess::file_lock;

  void join_run(const std::string& name);
  bool close_abandoned_run(State& state);
  void close_pending_runs(State& state);
  std::unique_ptr<FileLock> lock_state();
  bool has_members() const;
  State read_state() const;
  void write_state(const State& state) const;
  fs::path get_file_path(std::string_view extension) const;

  AzureConnection& m_connection;
  AzureApi& m_api;
  DiagnosticQueue& m_diagnostics;
  fs::path m_path_prefix;
  std::unique_ptr<FileLock> m_membership_lock; // Null if the run is not shared.
  int m_id = 0;
  bool m_is_owner = false;
};

} // namespace td::publish
