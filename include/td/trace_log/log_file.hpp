#pragma once

#include "td/base/files.hpp"
#include "td/trace_log/log_format.hpp"
#include "td/trace_log/log_settings.hpp"

#include <map>

namespace td::trace_log {

// Creates and reads the log of one test host and its child processes.
class TraceLog {
public:
  struct Options {
    bool use_probes = false;
    bool use_start_barrier = false;
  };

  // Creates `file`, which must not exist, and removes it on destruction. Throws Error on failure.
  TraceLog(const fs::path& file, const LogSettings& settings, Options options);
  TraceLog(const TraceLog&) = delete;
  TraceLog& operator=(const TraceLog&) = delete;
  ~TraceLog();

  // Returns the environment variables that attach the tracer to a host.
  std::map<std::string, std::string> get_environment() const;

  bool is_host_at_barrier() const;
  void release_barrier();
  // Kills the process that arrived at the start barrier.
  void stop_host() const;

  // Returns a copy of the records, because a surviving child process may still be writing. Throws Error if
  // events were lost.
  std::string copy_records() const;

private:
  fs::path m_file;
  LogHeader* m_header = nullptr;
};

} // namespace td::trace_log
