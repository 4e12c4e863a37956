#include "run_publisher.hpp"

#include "td/base/text.hpp"
#include "td/report/coverage.hpp"
#include "td/report/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::publish {

namespace {

constexpr std::size_t k_batch_size = 1000; // The same as in the agent's publisher.
// Retrying every batch while the service is unavailable would delay the build for a long time.
constexpr int k_max_outage_count = 2;

std::string format_run_name(const AzureBuild& build, report::Mode mode) {
  const std::string command = mode == report::Mode::record  ? "td record"
                              : mode == report::Mode::merge ? "td report"
                                                            : "td test";
  // The agent uses the name "__default" for an unnamed job.
  const std::string& job = build.phase.name.empty() ? build.job.name : build.phase.name;
  return job.empty() || job == "__default" ? command : fmt::format("{} ({})", command, job);
}

Hash hash_outcome(const TestResult& test) {
  return Hasher()
      .add(static_cast<std::uint64_t>(test.outcome))
      .add(test.message)
      .add(test.stack_trace)
      .finish();
}

} // namespace

RunPublisher::RunPublisher(const AzureBuild& build, const ReportOptions& options, const report::Run& plan,
                           DiagnosticQueue& diagnostics, std::stop_token stop_token)
    : m_options(options), m_diagnostics(diagnostics),
      m_connection(build, options.retry_policy, diagnostics, std::move(stop_token)), m_api(m_connection),
      m_run_name(format_run_name(build, plan.mode)), m_groups_by_module(plan.modules.size()) {
  for (const report::Module& module : plan.modules) {
    m_modules.push_back({.project = module.project,
                         .framework = module.framework,
                         .assembly = module.assembly,
                         .machine = module.machine});
  }
}

std::optional<int> RunPublisher::open_run() {
  if (!std::exchange(m_has_tried_to_open, true)) {
    try_request("create the Azure DevOps test run", [&] {
      m_run.emplace(m_connection, m_api, m_diagnostics, m_options.results_directory, m_run_name);
      m_diagnostics.add_detail(fmt::format("publishing to {}/_TestManagement/Runs?runId={}&_a=resultQuery",
                                           m_connection.get_build().project_url, m_run->get_id()));
    });
  }
  return m_run ? std::optional(m_run->get_id()) : std::nullopt;
}

void RunPublisher::add_result(std::size_t module_index, const TestResult& test) {
  if (module_index >= m_modules.size() || m_connection.is_stop_requested() || !open_run()) {
    return;
  }
  NameGroup& group = m_groups_by_module[module_index][report::get_full_name(test)];
  if (group.next_index++ == group.row_indexes.size()) {
    group.row_indexes.push_back(m_rows.size());
    m_rows.push_back({.outcome_hash = hash_outcome(test)});
    m_batch.push_back({&m_modules[module_index], test});
    if (m_batch.size() == k_batch_size) {
      flush_batch();
    }
    return;
  }
  // begin_rerun has flushed the batch, so a row without an ID was rejected or has an unknown state. It is not
  // sent again in either case.
  PublishedResult& row = m_rows[group.row_indexes[group.next_index - 1]];
  if (const Hash outcome_hash = hash_outcome(test); row.id && outcome_hash != row.outcome_hash) {
    row.outcome_hash = outcome_hash;
    try_request("update a result in Azure DevOps",
                [&] { m_api.replace_result(m_run->get_id(), *row.id, {&m_modules[module_index], test}); });
  }
  attach_failure_details(row, test);
}

void RunPublisher::begin_rerun(std::size_t module_index) {
  flush_batch();
  if (module_index < m_groups_by_module.size()) {
    for (auto& [name, group] : m_groups_by_module[module_index]) {
      group.next_index = 0;
    }
  }
}

bool RunPublisher::flush_batch() {
  const std::vector<AzureResult> batch = std::exchange(m_batch, {});
  std::vector<int> ids;
  if (!batch.empty()) {
    try_request(fmt::format("publish {} to Azure DevOps", format_count(batch.size(), "result", "results")),
                [&] { ids = m_api.add_results(m_run->get_id(), batch); });
  }
  for (std::size_t index = 0; index < ids.size(); ++index) {
    PublishedResult& row = m_rows[m_rows.size() - batch.size() + index];
    row.id = ids[index];
    attach_failure_details(row, batch[index].test);
  }
  return !batch.empty();
}

void RunPublisher::complete_run(const report::Run& run) {
  const report::Results results(run);
  for (std::size_t index = 0; index < m_modules.size(); ++index) {
    begin_rerun(index);
  }
  for (std::size_t index = 0; index < run.modules.size(); ++index) {
    for (const report::Row& row : results.get_module_rows(index)) {
      // Microsoft's extension cannot report a crash of the test host in which it runs.
      if (!row.module->publishes_itself || row.is_host_failure) {
        add_result(index, *row.test);
      }
    }
  }
  flush_batch();
  for (const report::RunAttachment& file : report::list_attachments(run)) {
    if (!file.module->publishes_itself && report::is_coverage_file(file.path) && open_run()) {
      attach_file(std::nullopt, file.path, "CodeCoverage");
    }
  }
}

void RunPublisher::close_run(bool is_complete) {
  if (m_run) {
    // A run with missing results must not appear complete, because they may include failures.
    const bool are_all_published =
        std::ranges::all_of(m_rows, [](const PublishedResult& row) { return row.id.has_value(); });
    m_diagnostics.try_step("close the Azure DevOps test run",
                           [&] { m_run->leave_run(is_complete && are_all_published); });
  }
}

void RunPublisher::attach_failure_details(PublishedResult& row, const TestResult& test) {
  if (!row.id || !is_failure(test.outcome)) {
    return;
  }
  const auto attach_text = [&](const std::string& name, const std::string& text, const char* type) {
    if (!text.empty() && row.attachment_keys.insert(name + to_hex(hash_bytes(text))).second) {
      upload_attachment(row.id, {name, text, type});
    }
  };
  attach_text("stdout.log", test.standard_output, "ConsoleLog");
  attach_text("stderr.log", test.standard_error, "ConsoleLog");
  attach_text("failure.txt", is_truncated(test) ? report::format_failure(test) : "", "GeneralAttachment");
  for (const fs::path& path : test.attachments) {
    if (row.attachment_keys.insert(path.string()).second) {
      attach_file(row.id, path, "GeneralAttachment");
    }
  }
}

void RunPublisher::attach_file(std::optional<int> result_id, const fs::path& path, const char* type) {
  m_diagnostics.try_step("attach a file in Azure DevOps", [&] {
    const MappedFile file(path);
    upload_attachment(result_id, {path.filename().string(), file.get_bytes(), type});
  });
}

void RunPublisher::upload_attachment(std::optional<int> result_id, const AzureFile& file) {
  const std::string action = fmt::format("attach {} in Azure DevOps", file.name);
  if (file.bytes.size() > m_options.max_attachment_size) {
    m_diagnostics.add_warning(fmt::format("cannot {}: its size of {} bytes exceeds the limit of {} bytes",
                                          action, file.bytes.size(), m_options.max_attachment_size));
    return;
  }
  try_request(action, [&] { m_api.upload_attachment(m_run->get_id(), result_id, file); });
}

void RunPublisher::try_request(const std::string& action, const std::function<void()>& step) {
  if (m_outage_count >= k_max_outage_count || m_connection.is_stop_requested()) {
    return;
  }
  m_diagnostics.try_step(action, [&] {
    try {
      step();
      m_outage_count = 0;
    } catch (const UnavailableError&) {
      ++m_outage_count;
      throw;
    }
  });
  if (m_outage_count == k_max_outage_count) {
    m_diagnostics.add_warning("Azure DevOps is unavailable; td stops publishing for this run");
  }
}

} // namespace td::publish
