#include "azure_server.hpp"

#include "td/base/text.hpp"

#include <boost/beast/core/detail/base64.hpp>
#include <nlohmann/json.hpp>

#include <httplib.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

namespace td::testing {

namespace {

using Json = nlohmann::json;
using StringSet = std::set<std::string>;

constexpr std::string_view k_base_path = "/org/Shop Één/_apis/test/";
constexpr int k_first_run_id = 500;
constexpr int k_first_result_id = 100000;

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void check_rule(bool condition, const std::string& rule) {
  if (!condition) {
    throw Violation(rule);
  }
}

void check_fields(const Json& object, const StringSet& required, const StringSet& optional) {
  for (const std::string& name : required) {
    check_rule(object.contains(name), name + " is required");
  }
  for (const auto& [name, value] : object.items()) {
    check_rule(required.contains(name) || optional.contains(name), name + " is not a known field");
  }
}

Json make_list_response(const Json& items) {
  return {{"count", items.size()}, {"value", items}};
}

Json make_page_response(const Json& items, const httplib::Request& request) {
  const std::size_t skip = std::min(std::stoul(request.get_param_value("$skip")), items.size());
  const std::size_t top = std::stoul(request.get_param_value("$top"));
  check_rule(top <= 1000, "$top is at most 1000");
  Json page = Json::array();
  for (std::size_t index = skip; index < std::min(skip + top, items.size()); ++index) {
    page.push_back(items[index]);
  }
  return make_list_response(page);
}

void store_result(AzureServer::Result& result, const Json& json) {
  check_fields(json, {"automatedTestName", "testCaseTitle", "outcome"},
               {"id", "state", "automatedTestStorage", "automatedTestType", "computerName", "comment",
                "durationInMs", "errorMessage", "stackTrace", "startedDate", "completedDate"});
  check_rule(StringSet{"Passed", "Failed", "NotExecuted"}.contains(json["outcome"]), "the outcome is known");
  const std::map<std::string, std::size_t> max_sizes = {{"automatedTestName", 256},
                                                        {"testCaseTitle", 256},
                                                        {"comment", 1000},
                                                        {"stackTrace", 1000},
                                                        {"errorMessage", 4000}};
  for (const auto& [name, value] : json.items()) {
    if (value.is_string()) {
      result.fields[name] = value;
      check_rule(!max_sizes.contains(name) || result.fields[name].size() <= max_sizes.at(name),
                 name + " is too long");
    }
  }
}

Json handle_attachments(std::vector<AzureServer::Attachment>& attachments, const httplib::Request& request) {
  if (request.method == "GET") {
    Json items = Json::array();
    for (const AzureServer::Attachment& attachment : attachments) {
      items.push_back({{"id", items.size() + 1}, {"comment", attachment.comment}});
    }
    return make_list_response(items);
  }
  const Json json = Json::parse(request.body);
  check_fields(json, {"stream", "fileName"}, {"comment", "attachmentType"});
  const std::string stream = json["stream"];
  const std::string name = json["fileName"];
  check_rule(stream.size() % 4 == 0, "the stream is base64");
  check_rule(name.find(':') == std::string::npos, "a file name has no colon");
  std::string bytes(stream.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), stream.data(), stream.size()).first);
  attachments.push_back({name, json.value("attachmentType", ""), bytes, json.value("comment", "")});
  return {{"id", attachments.size()}};
}

Json handle_results(AzureServer::Run& run, const httplib::Request& request) {
  Json items = Json::array();
  if (request.method == "GET") {
    for (AzureServer::Result& result : run.results) {
      items.push_back({{"id", k_first_result_id + items.size()}, {"comment", result.fields["comment"]}});
    }
    return make_page_response(items, request);
  }
  check_rule(run.state == "InProgress", "a finished run takes no results");
  const Json batch = Json::parse(request.body);
  check_rule(batch.is_array() && !batch.empty() && batch.size() <= 1000, "a batch has 1 to 1000 results");
  for (const Json& json : batch) {
    const bool is_new = request.method == "POST";
    store_result(is_new ? run.results.emplace_back()
                        : run.results.at(json.at("id").get<std::size_t>() - k_first_result_id),
                 json);
    items.push_back({{"id", is_new ? Json(k_first_result_id + run.results.size() - 1) : json["id"]}});
  }
  return make_list_response(items);
}

} // namespace

struct AzureServer::State {
  httplib::Server server;
  std::thread thread;
  int port = 0;

  std::mutex mutex;
  std::vector<Run> runs;
  std::vector<Fault> faults;
  std::vector<std::string> violations;
  Stopwatch since_throttled;
  Seconds throttled_for{};

  Json handle_runs(const httplib::Request& request) {
    if (request.method == "GET") {
      check_rule(request.get_param_value("buildUri") == "vstfs:///Build/Build/77",
                 "the build is named by its URI");
      Json items = Json::array();
      for (const Run& run : runs) {
        items.push_back({{"id", k_first_run_id + items.size()}, {"comment", run.comment}});
      }
      return make_page_response(items, request);
    }
    const Json json = Json::parse(request.body);
    check_fields(json, {"name", "automated", "build", "state"},
                 {"startDate", "comment", "pipelineReference"});
    check_rule(json["build"].at("id") == "77", "the run belongs to the build");
    check_rule(json.at("pipelineReference").at("pipelineId") == 77, "the pipeline's id is the build's");
    runs.push_back({.name = json["name"], .state = json["state"], .comment = json.value("comment", "")});
    return {{"id", k_first_run_id + runs.size() - 1}};
  }

  Json route_request(const httplib::Request& request, const std::vector<std::string>& path) {
    check_rule(request.get_param_value("api-version") == "7.1", "the version is given");
    check_rule(request.method == "GET" ||
                   request.get_header_value("Content-Type").starts_with("application/json"),
               "a body is JSON");
    check_rule(path.at(0) == "runs", "the path is known");
    if (path.size() == 1) {
      return handle_runs(request);
    }
    Run& run = runs.at(std::stoul(path[1]) - k_first_run_id);
    if (path.size() == 2) {
      const Json json = Json::parse(request.body);
      check_fields(json, {"state"}, {"completedDate"});
      check_rule(request.method == "PATCH" && StringSet{"Completed", "Aborted"}.contains(json["state"]),
                 "the state is known");
      run.state = json["state"];
      return {{"id", std::stoi(path[1])}};
    }
    if (path.back() == "attachments") {
      return handle_attachments(path.size() == 3
                                    ? run.attachments
                                    : run.results.at(std::stoul(path[3]) - k_first_result_id).attachments,
                                request);
    }
    check_rule(path.size() == 3 && path[2] == "results", "the path is known");
    return handle_results(run, request);
  }

  std::optional<Fault> take_fault(const std::string& method, const std::vector<std::string>& path) {
    const std::string kind = method + " " + (path.size() == 2 ? path.front() : path.back());
    const auto fault = std::ranges::find_if(
        faults, [&](const Fault& next) { return next.request == kind && next.repeat_count > 0; });
    if (fault == faults.end()) {
      return std::nullopt;
    }
    --fault->repeat_count;
    return *fault;
  }

  // Writes the `response` to `request`, and returns the delay before it is sent.
  Seconds write_response(const httplib::Request& request, httplib::Response& response) {
    check_rule(request.path.starts_with(k_base_path) && request.path.size() > k_base_path.size(),
               "the project is known");
    check_rule(since_throttled.get_elapsed() >= throttled_for, "Retry-After is respected");
    const std::vector<std::string> path = split(request.path.substr(k_base_path.size()), '/');
    const std::optional<Fault> fault = take_fault(request.method, path);
    // Error responses can echo the request's credentials.
    const Json body = !fault || fault->takes_effect
                          ? route_request(request, path)
                          : Json{{"message", std::string("TF400733 for ") + k_token}};
    response.status = fault && fault->status != 0 ? fault->status : 200;
    if (fault && fault->status == 0) {
      response.set_content_provider(100, "application/json", [](auto, auto, auto&) { return false; });
    } else {
      response.set_content(body.dump(), "application/json");
    }
    if (fault && fault->retry_after > 0) {
      response.set_header("Retry-After", std::to_string(fault->retry_after));
      since_throttled = Stopwatch();
      throttled_for = Seconds(fault->retry_after);
    }
    return fault ? fault->delay : Seconds();
  }

  void serve_request(const httplib::Request& request, httplib::Response& response) {
    if (request.get_header_value("Authorization") !=
        httplib::make_basic_authentication_header("", k_token).second) {
      response.status = 401;
      return;
    }
    std::unique_lock lock(mutex);
    try {
      const Seconds delay = write_response(request, response);
      lock.unlock();
      std::this_thread::sleep_for(delay);
    } catch (const std::exception& error) {
      violations.push_back(request.method + " " + request.path + ": " + error.what());
      response.status = 400;
    }
  }
};

std::vector<std::string> AzureServer::Run::get_rows() const {
  std::vector<std::string> lines;
  lines.reserve(results.size());
  for (const Result& result : results) {
    lines.push_back(result.fields.at("testCaseTitle") + " " + result.fields.at("outcome"));
  }
  std::ranges::sort(lines);
  return lines;
}

AzureServer::AzureServer() : m_state(std::make_unique<State>()) {
  State& state = *m_state;
  const httplib::Server::Handler serve_request = [&state](const httplib::Request& request,
                                                          httplib::Response& response) {
    state.serve_request(request, response);
  };
  state.server.Get(".*", serve_request)
      .Post(".*", serve_request)
      .Patch(".*", serve_request)
      .set_keep_alive_max_count(1);
  state.port = state.server.bind_to_any_port("127.0.0.1");
  check_rule(state.port > 0, "cannot listen on loopback");
  state.thread = std::thread([&state] { state.server.listen_after_bind(); });
  wait_until([&](const auto&) { return state.server.is_running(); });
}

AzureServer::~AzureServer() {
  m_state->server.stop();
  m_state->thread.join();
}

platform::Environment AzureServer::get_environment() const {
  return {{"TF_BUILD", "True"},
          {"SYSTEM_COLLECTIONURI", "http://127.0.0.1:" + std::to_string(m_state->port) + "/org/"},
          {"SYSTEM_TEAMPROJECT", "Shop Één"},
          {"SYSTEM_ACCESSTOKEN", k_token},
          {"SYSTEM_PHASENAME", "Linux"},
          {"BUILD_BUILDID", "77"},
          {"no_proxy", "127.0.0.1"}};
}

void AzureServer::inject_fault(const Fault& fault) {
  const std::scoped_lock lock(m_state->mutex);
  m_state->faults.push_back(fault);
}

std::vector<AzureServer::Run> AzureServer::get_runs() const {
  const std::scoped_lock lock(m_state->mutex);
  return m_state->runs;
}

std::vector<std::string> AzureServer::get_violations() const {
  const std::scoped_lock lock(m_state->mutex);
  return m_state->violations;
}

bool AzureServer::wait_until(const std::function<bool(const std::vector<Run>&)>& condition) const {
  for (const Stopwatch stopwatch; stopwatch.get_elapsed() < std::chrono::minutes(3);) {
    if (condition(get_runs())) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

bool AzureServer::wait_for_results(std::size_t count) const {
  return wait_until(
      [&](const std::vector<Run>& runs) { return !runs.empty() && runs.back().results.size() >= count; });
}

} // namespace td::testing
