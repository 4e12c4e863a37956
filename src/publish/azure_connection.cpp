// The service throttles with HTTP 429 and Retry-After. On a successful response, that header requests a delay
// before the next request and not a retry.

#include "azure_connection.hpp"

#include "http.hpp"

#include <fmt/core.h>

#include <thread>

namespace td::publish {

namespace {

constexpr int k_max_attempt_count = 5;
constexpr Seconds k_stop_grace_period{5};
constexpr Seconds k_poll_interval{0.05};
constexpr Seconds k_max_retry_after{300}; // The service's rate limit window.

class TransientError : public Error {
public:
  TransientError(const std::string& cause, bool is_outcome_unknown)
      : Error(cause), may_have_succeeded(is_outcome_unknown) {}

  bool may_have_succeeded;
};

} // namespace

AzureConnection::AzureConnection(AzureBuild build, RetryPolicy retry_policy, DiagnosticQueue& diagnostics,
                                 std::stop_token stop_token)
    : m_build(std::move(build)), m_retry_policy(retry_policy), m_diagnostics(diagnostics),
      m_stop_token(std::move(stop_token)) {}

void AzureConnection::run_with_retries(const std::function<void(bool)>& operation) {
  bool may_have_succeeded = false;
  for (int attempt = 1;; ++attempt) {
    try {
      operation(may_have_succeeded);
      return;
    } catch (const TransientError& failure) {
      if (attempt == k_max_attempt_count) {
        throw UnavailableError(fmt::format("{}, after {} attempts", failure.what(), k_max_attempt_count));
      }
      may_have_succeeded = may_have_succeeded || failure.may_have_succeeded;
    }
    sleep_for(m_retry_policy.initial_retry_delay * (1 << (attempt - 1)));
  }
}

std::string AzureConnection::send_request(const std::string& method, const std::string& path,
                                          std::string_view json) {
  const Seconds delay = m_retry_after - m_since_response.get_elapsed();
  if (delay > k_max_retry_after) {
    throw UnavailableError(
        fmt::format("the service requests a delay of {} (Retry-After), which exceeds the limit of {}",
                    format_duration(delay), format_duration(k_max_retry_after)));
  }
  sleep_for(delay);
  HttpResponse response =
      send_http_request({.method = method,
                         .url = fmt::format("{}/_apis/test/{}{}api-version=7.1", m_build.project_url, path,
                                            path.find('?') == std::string::npos ? '?' : '&'),
                         .json = json,
                         .password = m_build.token,
                         .timeout = path.ends_with("/attachments") ? m_retry_policy.upload_timeout
                                                                   : m_retry_policy.request_timeout,
                         .is_cancelled = [this] { return has_grace_period_expired(); }});
  m_since_response = Stopwatch();
  m_retry_after = response.retry_after;
  const long status = response.status;
  if (status == 200 || status == 201 || status == 204) {
    return std::move(response.body);
  }
  const std::string cause = status == 0 ? response.body : fmt::format("the service returned HTTP {}", status);
  m_diagnostics.add_detail(
      fmt::format("Azure DevOps: {} {}: {} {}", method, path, cause, status == 0 ? "" : response.body));
  if (status == 0 || status == 408 || status == 429 || status >= 500) {
    throw TransientError(cause, response.connected && status != 429);
  }
  // An invalid token can also return the sign-in page, with status 203 or through a redirect.
  if (status == 401 || status == 403 || status == 203 || status == 302) {
    throw UnavailableError(cause + "; check that the access token has permission to write test runs");
  }
  throw Error(cause);
}

void AzureConnection::sleep_for(Seconds duration) {
  const Stopwatch stopwatch;
  while (!has_grace_period_expired()) {
    const Seconds remaining = duration - stopwatch.get_elapsed();
    if (remaining <= Seconds::zero()) {
      return;
    }
    std::this_thread::sleep_for(std::min(remaining, k_poll_interval));
  }
  throw UnavailableError("publishing was cancelled");
}

bool AzureConnection::has_grace_period_expired() {
  if (is_stop_requested() && !m_since_stop) {
    m_since_stop.emplace();
  }
  return m_since_stop && m_since_stop->get_elapsed() > k_stop_grace_period;
}

} // namespace td::publish
