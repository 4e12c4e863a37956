#include "http.hpp"

#include "td/base/error.hpp"

#include <curl/curl.h>

#include <memory>

namespace td::publish {

namespace {

constexpr std::size_t k_max_response_size = std::size_t{64} << 20U;
constexpr long k_connect_timeout_seconds = 15;

using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using Headers = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Handle create_handle() {
  static const CURLcode init_result = curl_global_init(CURL_GLOBAL_DEFAULT);
  Handle handle(init_result == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
  if (!handle) {
    throw Error("cannot initialize libcurl");
  }
  return handle;
}

Headers create_json_headers() {
  curl_slist* list = nullptr;
  for (const char* header :
       {"Accept: application/json", "Content-Type: application/json; charset=utf-8", "Expect:"}) {
    list = curl_slist_append(list, header);
  }
  return {list, curl_slist_free_all};
}

std::size_t append_response_data(char* data, std::size_t /*item_size*/, std::size_t size, void* context) {
  std::string& body = *static_cast<std::string*>(context);
  return body.append(data, size).size() <= k_max_response_size ? size : 0;
}

int check_cancellation(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const HttpRequest*>(context)->is_cancelled() ? 1 : 0;
}

} // namespace

HttpResponse send_http_request(const HttpRequest& request) {
  const Headers headers = create_json_headers();
  // Each request uses a new handle and connection. If a reused connection drops, libcurl resends the request
  // automatically, which could create duplicates.
  const Handle handle = create_handle();
  CURL* curl = handle.get();
  HttpResponse response;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "td");
  curl_easy_setopt(curl, CURLOPT_USERNAME, "");
  curl_easy_setopt(curl, CURLOPT_PASSWORD, request.password.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, k_connect_timeout_seconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count() * 1000));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_response_data);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_cancellation);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &request);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!request.json.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.json.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS,
                     request.json.data()); // NOLINT(bugprone-suspicious-stringview-data-usage)
  }

  const CURLcode code = curl_easy_perform(curl);
  long bytes_sent = 0;
  curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &bytes_sent);
  response.connected = code == CURLE_OK || bytes_sent > 0;
  if (code != CURLE_OK) {
    response.body = curl_easy_strerror(code);
    return response;
  }
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  response.retry_after = std::chrono::seconds(retry_after);
  return response;
}

std::string percent_encode(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(create_handle().get(), text.c_str(), static_cast<int>(text.size())), curl_free);
  return encoded ? encoded.get() : "";
}

} // namespace td::publish
