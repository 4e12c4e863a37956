#include "td/test_config/json.hpp"

#include "td/base/error.hpp"
#include "td/base/json.hpp"

#include <fmt/core.h>

namespace td::test_config {

namespace {

std::string escape_lone_surrogates(std::string_view text) {
  const auto is_surrogate = [&](std::size_t index, std::string_view second_digits) {
    return index + 3 < text.size() && text.substr(index, 2) == "\\u" &&
           (text[index + 2] == 'd' || text[index + 2] == 'D') &&
           second_digits.find(text[index + 3]) != std::string_view::npos;
  };
  constexpr std::size_t k_escape_length = 6;
  std::string escaped;
  for (std::size_t index = 0, size = 0; index < text.size(); index += size) {
    const bool is_pair = is_surrogate(index, "89abAB") && is_surrogate(index + k_escape_length, "cdefCDEF");
    escaped.append(!is_pair && is_surrogate(index, "89abcdefABCDEF") ? 1 : 0, '\\');
    size = is_pair ? 2 * k_escape_length : (text[index] == '\\' ? 2 : 1);
    escaped += text.substr(index, size);
  }
  return escaped;
}

// Returns a discarded value if `text` is malformed. Throws Error if it is nested too deeply, because the JSON
// library recurses to copy, compare or serialize a value.
Json parse_with_depth_limit(std::string_view text) {
  static constexpr int k_max_depth = 200;
  const auto check_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > k_max_depth) {
      throw Error(fmt::format("JSON nests more than {} deep", k_max_depth));
    }
    return true;
  };
  return Json::parse(text, check_depth, /*allow_exceptions=*/false);
}

} // namespace

const Json& get_member(const Json& value, const char* name) {
  static const Json k_null;
  const auto found = value.find(name);
  return found == value.end() ? k_null : *found;
}

std::string get_string(const Json& value, const char* name) {
  const Json& found = get_member(value, name);
  return found.is_string() ? found.get<std::string>() : "";
}

Json read_json(const fs::path& file) {
  constexpr std::size_t k_max_size_mib = 1; // MiB.
  return parse_config_text(read_text_file(file, k_max_size_mib), file);
}

Json parse_config_text(std::string text, const fs::path& file) {
  try {
    return Json::parse(remove_trailing_commas(std::move(text)), nullptr, /*allow_exceptions=*/true,
                       /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    throw Error(fmt::format("{} is malformed near byte {}", file.string(), error.byte));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{} is malformed: {}", file.string(), error.what()));
  }
}

Json parse_message(std::string_view text) {
  Json message = parse_with_depth_limit(text);
  if (message.is_discarded()) {
    // A test's name or output can contain an unpaired surrogate. Its escape sequence is preserved as text.
    message = parse_with_depth_limit(escape_lone_surrogates(text));
  }
  if (message.is_discarded()) {
    throw Error("the test runner sent a message that is not JSON");
  }
  return message;
}

std::string to_json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace td::test_config
