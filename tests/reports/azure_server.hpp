#pragma once

#include "td/platform/process.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace td::testing {

// A mock of version 7.1 of the Azure DevOps test runs API on a loopback port. A request that violates the API
// specification is rejected and added to get_violations.
class AzureServer {
public:
  static constexpr const char* k_token = "s3cret-t0ken.of_the-build";

  struct Attachment {
    std::string name;
    std::string type;
    std::string bytes;
    std::string comment;
  };

  struct Result {
    std::map<std::string, std::string> fields; // Only the string-valued fields.
    std::vector<Attachment> attachments;
  };

  struct Run {
    std::string name;
    std::string state;
    std::string comment;
    std::vector<Result> results;
    std::vector<Attachment> attachments;

    // Returns "NAME OUTCOME" for each result, sorted.
    std::vector<std::string> get_rows() const;
  };

  // Makes the next `repeat_count` requests that match `request` fail.
  struct Fault {
    std::string request; // The method and the last path segment: "POST results", "PATCH runs".
    int status = 0;      // Zero drops the connection.
    bool takes_effect = false;
    int retry_after = 0; // In seconds. An earlier request is a violation.
    Seconds delay{};
    int repeat_count = 1;
  };

  AzureServer();
  ~AzureServer();

  // Returns the variables that an agent sets for a build on this server.
  platform::Environment get_environment() const;

  void inject_fault(const Fault& fault);
  std::vector<Run> get_runs() const;
  std::vector<std::string> get_violations() const;
  // Blocks until `condition` is true. Returns false after a timeout of 3 minutes.
  bool wait_until(const std::function<bool(const std::vector<Run>&)>& condition) const;
  bool wait_for_results(std::size_t count) const;

private:
  struct State;
  std::unique_ptr<State> m_state;
};

} // namespace td::testing
