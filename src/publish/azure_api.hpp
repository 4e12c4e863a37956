#pragma once

#include "azure_connection.hpp"
#include "td/report/model.hpp"

#include <optional>
#include <string>
#include <vector>

namespace td::publish {

struct AzureResult {
  const report::Module* module = nullptr;
  TestResult test;
};

struct AzureFile {
  std::string name;
  std::string_view bytes;
  const char* type = "GeneralAttachment";
};

// Returns true if the message or the stack trace of `test` exceeds the service's size limit.
bool is_truncated(const TestResult& test);

// A client for version 7.1 of the test runs API. Each call takes effect exactly once, regardless of retries,
// or throws Error.
class AzureApi {
public:
  explicit AzureApi(AzureConnection& connection);

  int create_run(const std::string& name);
  void close_run(int run_id, bool is_aborted);
  // Returns the IDs of `results`, in the same order.
  std::vector<int> add_results(int run_id, const std::vector<AzureResult>& results);
  void replace_result(int run_id, int id, const AzureResult& result);
  // Attaches `file` to the result `result_id`, or to the run if `result_id` is empty.
  void upload_attachment(int run_id, std::optional<int> result_id, const AzureFile& file);

private:
  std::string generate_tag();

  AzureConnection& m_connection;
  std::string m_machine;
  std::string m_tag_prefix;
  std::size_t m_tag_count = 0;
};

} // namespace td::publish
