#include "retries.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace td::execution::mtp {

std::optional<PlatformResult> RetryFilter::add_result(PlatformResult result) {
  if (!is_failure(result.result.outcome) && !m_buffered.contains(result.id)) {
    m_returned.emplace(result.id, result.result.display_name);
    return result;
  }
  std::vector<PlatformResult>& attempt = m_buffered[result.id];
  if (!attempt.empty()) {
    const bool is_new_attempt = attempt.back().session != result.session;
    result.result.was_retried =
        result.result.was_retried || is_new_attempt || attempt.back().result.was_retried;
    if (is_new_attempt) {
      attempt.clear();
    }
  }
  attempt.push_back(std::move(result));
  return std::nullopt;
}

std::vector<PlatformResult> RetryFilter::take_buffered_results() {
  std::vector<PlatformResult> results;
  for (auto& [uid, attempt] : std::exchange(m_buffered, {})) {
    for (PlatformResult& reported : attempt) {
      // A retry repeats all rows of the uid, including those that were returned before the first failure.
      const auto returned = m_returned.find({uid, reported.result.display_name});
      if (returned != m_returned.end() && reported.result.was_retried &&
          !is_failure(reported.result.outcome)) {
        m_returned.erase(returned);
      } else {
        results.push_back(std::move(reported));
      }
    }
  }
  return results;
}

std::vector<PlatformResult> remove_superseded_results(std::vector<PlatformResult> results) {
  RetryFilter filter;
  std::vector<PlatformResult> final_results;
  for (PlatformResult& result : results) {
    if (std::optional<PlatformResult> final_result = filter.add_result(std::move(result))) {
      final_results.push_back(std::move(*final_result));
    }
  }
  std::ranges::move(filter.take_buffered_results(), std::back_inserter(final_results));
  return final_results;
}

} // namespace td::execution::mtp
