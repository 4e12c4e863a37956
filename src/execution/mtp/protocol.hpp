#pragma once

// The messages with which a Microsoft.Testing.Platform application reports to `dotnet test` (testfx,
// docs/mstest-runner-protocol/004-protocol-dotnet-test-pipe.md).

#include "common/imports.hpp"
#include "td/base/files.hpp"
#include "td/model/test_result.hpp"

#include <string>
#include <vector>

namespace td::execution::mtp {

// A result contains no class or method, only the uid that discovery reports for the same test.
struct PlatformResult {
  std::string id;
  TestResult result;
  int session = 0; // The retry extension runs each attempt as a separate session, numbered from 1.
};

struct PlatformReport {
  std::vector<TestCase> discovered;
  std::vector<PlatformResult> results;
  std::vector<std::pair<std::string, fs::path>> files; // The first element is the test's uid, or empty.
  int sessions_started = 0;
  int sessions_ended = 0;

  // Returns false if a test has exited the process, which can happen with exit code 0.
  bool is_complete() const { return sessions_ended > 0 && sessions_ended == sessions_started; }
};

// Adds the request `payload` to `report`, and returns the response. Throws Error if `payload` is malformed.
std::string read_request(std::string_view payload, PlatformReport& report);

} // namespace td::execution::mtp
