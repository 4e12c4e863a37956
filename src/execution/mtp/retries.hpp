#pragma once

// Microsoft.Testing.Platform's retry extension runs the failed tests again in a new session, so a test can
// have a result in several sessions. The last session in which it ran decides its outcome.

#include "protocol.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td::execution::mtp {

// Reduces a stream of results to one per test. Data rows that share a uid remain separate results.
class RetryFilter {
public:
  // Returns `result` unless a later session can replace it. From the first failure of a uid on, the results
  // of that uid are buffered until take_buffered_results.
  std::optional<PlatformResult> add_result(PlatformResult result);
  // Returns the buffered results of the last attempts. Call it after the last session.
  std::vector<PlatformResult> take_buffered_results();

private:
  std::map<std::string, std::vector<PlatformResult>> m_buffered; // The keys are uids.
  std::multiset<std::pair<std::string, std::string>> m_returned; // Pairs of a uid and a display name.
};

// Returns the results of all sessions, reduced by a RetryFilter.
std::vector<PlatformResult> remove_superseded_results(std::vector<PlatformResult> results);

} // namespace td::execution::mtp
