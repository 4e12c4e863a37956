// The API has no idempotency key, and a request that ends in a timeout, a server error or a dropped
// connection may still have succeeded. td therefore writes a unique tag into the comment of every object that
// it creates. Before retrying such a request, it lists the objects on the service to find out which tags
// exist.

#include "azure_api.hpp"

#include "http.hpp"
#include "random_number.hpp"
#include "td/base/hash.hpp"
#include "td/base/json.hpp"
#include "td/base/text.hpp"
#include "td/base/timestamps.hpp"
#include "td/platform/host_info.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>

namespace td::publish {

namespace {

using Json = nlohmann::json;
using IdsByTag = std::map<std::string, int>;

// The service's limits are in characters, so the same number of bytes never exceeds them.
constexpr std::size_t k_max_name_size = 256;
constexpr std::size_t k_max_error_message_size = 4000;
constexpr std::size_t k_max_stack_trace_size = 1000;
constexpr std::size_t k_page_size = 1000;

std::string serialize_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string encode_base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<std::string_view::iterator, 6, 8>>;
  std::string text(Encoder{bytes.begin()}, Encoder{bytes.end()});
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

// Returns `text` as a printable name of at most k_max_name_size bytes. A truncated name ends in a hash, so
// that long names remain distinct.
std::string format_name(std::string_view text) {
  std::string name = report::make_printable(text);
  if (name.size() <= k_max_name_size) {
    return name;
  }
  const std::string hash = to_hex(hash_bytes(name));
  return report::truncate_text(name, k_max_name_size - hash.size()) + hash;
}

int get_id(const Json& item) {
  if (!item.contains("id") || !item["id"].is_number_integer()) {
    throw Error("the response has no integer \"id\" property");
  }
  return item["id"].get<int>();
}

Json parse_response(const std::string& response) {
  return try_parse_json(response);
}

Json parse_list(const std::string& response) {
  Json json = parse_response(response);
  if (!json.contains("value") || !json["value"].is_array()) {
    throw Error("the response has no \"value\" array");
  }
  return std::move(json["value"]);
}

void add_tags(IdsByTag& tags, const Json& items) {
  for (const Json& item : items) {
    if (item.contains("comment") && item["comment"].is_string()) {
      tags[item["comment"].get<std::string>()] = get_id(item);
    }
  }
}

// Returns the IDs of the objects on all pages of `query`, which must end in "?" or "&".
IdsByTag list_tags(AzureConnection& connection, const std::string& query) {
  IdsByTag tags;
  for (std::size_t skip = 0;; skip += k_page_size) {
    const Json items = parse_list(
        connection.send_request("GET", fmt::format("{}$skip={}&$top={}", query, skip, k_page_size)));
    add_tags(tags, items);
    if (items.size() < k_page_size) {
      return tags;
    }
  }
}

Json make_pipeline_reference(const AzureBuild& build) {
  Json reference = {{"pipelineId", build.id}};
  const auto add_step = [&](const std::string& kind, const AzureStep& step) {
    if (!step.name.empty()) {
      reference[kind + "Reference"] = {{kind + "Name", format_name(step.name)}, {"attempt", step.attempt}};
    }
  };
  add_step("stage", build.stage);
  add_step("phase", build.phase);
  add_step("job", build.job);
  return reference;
}

Json serialize_result(const AzureResult& result, const std::string& machine) {
  const TestResult& test = result.test;
  const report::Module& module = *result.module;
  const std::string name = format_name(report::get_full_name(test));
  const fs::path storage = module.assembly.empty() ? fs::path(module.project) : module.assembly;
  Json json = {{"automatedTestName", name},
               {"testCaseTitle", name},
               {"automatedTestStorage", format_name(to_lower(storage.filename().string()))},
               {"automatedTestType", "UnitTest"},
               {"computerName", format_name(module.machine.empty() ? machine : module.machine)},
               {"state", "Completed"},
               {"outcome", is_failure(test.outcome)              ? "Failed"
                           : test.outcome == TestOutcome::passed ? "Passed"
                                                                 : "NotExecuted"},
               {"durationInMs", test.duration.count() * 1000},
               {"errorMessage", report::truncate_text(report::make_printable(report::format_message(test)),
                                                      k_max_error_message_size)},
               {"stackTrace",
                report::truncate_text(report::make_printable(test.stack_trace), k_max_stack_trace_size)}};
  if (test.started != Timestamp()) {
    json["startedDate"] = format_timestamp(test.started);
    json["completedDate"] = format_timestamp(add_duration(test.started, test.duration));
  }
  return json;
}

std::string format_current_time() {
  return format_timestamp(std::chrono::system_clock::now());
}

} // namespace

bool is_truncated(const TestResult& test) {
  return report::make_printable(report::format_message(test)).size() > k_max_error_message_size ||
         report::make_printable(test.stack_trace).size() > k_max_stack_trace_size;
}

AzureApi::AzureApi(AzureConnection& connection)
    : m_connection(connection), m_machine(platform::get_machine_name()),
      m_tag_prefix("td " + to_hex(generate_random_number())) {}

int AzureApi::create_run(const std::string& name) {
  const AzureBuild& build = m_connection.get_build();
  const std::string tag = generate_tag();
  Json run = {{"name", format_name(name)},
              {"automated", true},
              {"build", {{"id", std::to_string(build.id)}}},
              {"state", "InProgress"},
              {"startDate", format_current_time()},
              {"comment", tag}};
  if (Json reference = make_pipeline_reference(build); reference.size() > 1) {
    run["pipelineReference"] = std::move(reference);
  }
  const std::string runs_of_build =
      fmt::format("runs?buildUri={}&includeRunDetails=true&",
                  percent_encode(fmt::format("vstfs:///Build/Build/{}", build.id)));
  int id = 0;
  m_connection.run_with_retries([&](bool may_have_succeeded) {
    const IdsByTag existing_ids = may_have_succeeded ? list_tags(m_connection, runs_of_build) : IdsByTag();
    id = existing_ids.contains(tag)
             ? existing_ids.at(tag)
             : get_id(parse_response(m_connection.send_request("POST", "runs", serialize_json(run))));
  });
  return id;
}

void AzureApi::close_run(int run_id, bool is_aborted) {
  const std::string body = serialize_json(
      {{"state", is_aborted ? "Aborted" : "Completed"}, {"completedDate", format_current_time()}});
  m_connection.run_with_retries([&](bool /*may_have_succeeded*/) {
    m_connection.send_request("PATCH", fmt::format("runs/{}", run_id), body);
  });
}

std::vector<int> AzureApi::add_results(int run_id, const std::vector<AzureResult>& results) {
  const std::string path = fmt::format("runs/{}/results", run_id);
  std::vector<std::string> tags;
  tags.reserve(results.size());
  for (const AzureResult& result : results) {
    tags.push_back(
        fmt::format("{}; {}", format_name(report::format_module_label(*result.module)), generate_tag()));
  }
  std::vector<int> ids(results.size());
  m_connection.run_with_retries([&](bool may_have_succeeded) {
    const IdsByTag existing_ids = may_have_succeeded ? list_tags(m_connection, path + "?") : IdsByTag();
    Json batch = Json::array();
    std::vector<std::size_t> result_indexes;
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (const auto found = existing_ids.find(tags[index]); found != existing_ids.end()) {
        ids[index] = found->second;
      } else {
        batch.emplace_back(serialize_result(results[index], m_machine))["comment"] = tags[index];
        result_indexes.push_back(index);
      }
    }
    const Json added =
        batch.empty() ? batch : parse_list(m_connection.send_request("POST", path, serialize_json(batch)));
    if (added.size() != batch.size()) {
      throw Error(fmt::format("the service confirmed {} of {} results", added.size(), batch.size()));
    }
    for (std::size_t index = 0; index < added.size(); ++index) {
      ids[result_indexes[index]] = get_id(added[index]);
    }
  });
  return ids;
}

void AzureApi::replace_result(int run_id, int id, const AzureResult& result) {
  Json json = serialize_result(result, m_machine);
  json["id"] = id;
  const std::string body = serialize_json(Json::array({json}));
  m_connection.run_with_retries([&](bool /*may_have_succeeded*/) {
    m_connection.send_request("PATCH", fmt::format("runs/{}/results", run_id), body);
  });
}

void AzureApi::upload_attachment(int run_id, std::optional<int> result_id, const AzureFile& file) {
  const std::string path =
      fmt::format("runs/{}{}/attachments", run_id, result_id ? fmt::format("/results/{}", *result_id) : "");
  const std::string tag = generate_tag();
  // The service rejects a colon in a file name.
  const std::string body =
      serialize_json({{"fileName", replace_all(report::make_printable(file.name), ":", "_")},
                      {"attachmentType", file.type},
                      {"comment", tag},
                      {"stream", encode_base64(file.bytes)}});
  m_connection.run_with_retries([&](bool may_have_succeeded) {
    IdsByTag existing_ids;
    if (may_have_succeeded) {
      add_tags(existing_ids, parse_list(m_connection.send_request("GET", path)));
    }
    if (!existing_ids.contains(tag)) {
      m_connection.send_request("POST", path, body);
    }
  });
}

std::string AzureApi::generate_tag() {
  return fmt::format("{}-{}", m_tag_prefix, ++m_tag_count);
}

} // namespace td::publish
