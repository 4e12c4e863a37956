#pragma once

#include "azure_api.hpp"
#include "shared_run.hpp"
#include "td/base/hash.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td::publish {

// Publishes each result exactly once to an Azure DevOps test run. Failures become warnings. Not thread-safe.
class RunPublisher {
public:
  RunPublisher(const AzureBuild& build, const ReportOptions& options, const report::Run& plan,
               DiagnosticQueue& diagnostics, std::stop_token stop_token);

  // Creates or joins the test run on the first call. Returns its ID, or nullopt if that failed.
  std::optional<int> open_run();
  void add_result(std::size_t module_index, const TestResult& test);
  void begin_rerun(std::size_t module_index);
  // Sends the pending results. Returns false if there were none.
  bool flush_batch();
  // Updates the test run to match the final results of `run`, and attaches its coverage files.
  void complete_run(const report::Run& run);
  void close_run(bool is_complete);

private:
  struct PublishedResult {
    std::optional<int> id; // Empty until the service has confirmed the result.
    Hash outcome_hash = 0;
    std::set<std::string> attachment_keys;
  };

  // The results that share a full name, as data rows can. A result is identified by its name and its index in
  // the group.
  struct NameGroup {
    std::vector<std::size_t> row_indexes;
    std::size_t next_index = 0; // Into `row_indexes`; reset when the module runs again.
  };

  void attach_failure_details(PublishedResult& row, const TestResult& test);
  void attach_file(std::optional<int> result_id, const fs::path& path, const char* type);
  void upload_attachment(std::optional<int> result_id, const AzureFile& file);
  void try_request(const std::string& action, const std::function<void()>& step);

  ReportOptions m_options;
  DiagnosticQueue& m_diagnostics;
  AzureConnection m_connection;
  AzureApi m_api;
  std::string m_run_name;
  std::vector<report::Module> m_modules;
  std::optional<SharedRun> m_run;
  bool m_has_tried_to_open = false;
  int m_outage_count = 0; // Consecutive outages.

  std::vector<PublishedResult> m_rows;
  std::vector<std::map<std::string, NameGroup>> m_groups_by_module;
  std::vector<AzureResult> m_batch; // The unsent results, which correspond to the last elements of m_rows.
};

} // namespace td::publish
