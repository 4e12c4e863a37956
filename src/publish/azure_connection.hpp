#pragma once

#include "azure_build.hpp"
#include "diagnostic_queue.hpp"
#include "td/base/error.hpp"

#include <functional>
#include <optional>
#include <stop_token>

namespace td::publish {

// Thrown if the service is unavailable, as opposed to rejecting one request.
class UnavailableError : public Error {
public:
  using Error::Error;
};

// Sends requests to the test API of Azure DevOps within its rate limits.
class AzureConnection {
public:
  // After `stop_token` is triggered, requests succeed for a grace period of a few seconds, so that the test
  // run can be aborted. Later calls throw UnavailableError.
  AzureConnection(AzureBuild build, RetryPolicy retry_policy, DiagnosticQueue& diagnostics,
                  std::stop_token stop_token);

  // Calls `operation`, and retries it after throttling, a server error or a connection failure.
  // `may_have_succeeded` is true if an earlier attempt may have taken effect without a confirming response.
  void run_with_retries(const std::function<void(bool may_have_succeeded)>& operation);
  // Sends one request and returns the response body. `path` is relative to "_apis/test/". Must be called
  // within run_with_retries.
  std::string send_request(const std::string& method, const std::string& path, std::string_view json = {});

  void sleep_for(Seconds duration);
  bool is_stop_requested() const { return m_stop_token.stop_requested(); }

  const AzureBuild& get_build() const { return m_build; }
  const RetryPolicy& get_retry_policy() const { return m_retry_policy; }

private:
  bool has_grace_period_expired();

  AzureBuild m_build;
  RetryPolicy m_retry_policy;
  DiagnosticQueue& m_diagnostics;
  std::stop_token m_stop_token;
  std::optional<Stopwatch> m_since_stop;
  Stopwatch m_since_response;
  Seconds m_retry_after{};
};

} // namespace td::publish
