#pragma once

#include "td/base/time.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace td::publish {

struct HttpRequest {
  std::string method;
  std::string url;
  std::string_view json; // The request body. Empty for none.
  std::string password;  // For Basic authentication, with no user name.
  Seconds timeout{};
  std::function<bool()> is_cancelled;
};

struct HttpResponse {
  long status = 0; // Zero if no complete response arrived; `body` is then the error message.
  std::string body;
  bool connected = false; // If false, the server cannot have received the request.
  Seconds retry_after{};
};

// Sends `request` once. Does not follow redirects, so the password is never sent to another URL.
HttpResponse send_http_request(const HttpRequest& request);

std::string percent_encode(const std::string& text);

} // namespace td::publish
