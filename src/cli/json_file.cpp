#include "json_file.hpp"

#include "td/base/error.hpp"
#include "td/base/json.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <set>

namespace td::cli {

namespace {

// Returns the message of `error` without nlohmann_json's prefix, such as "[json.exception.type_error.302] ".
std::string_view get_error_message(const std::exception& error) {
  const std::string_view text = error.what();
  return text.starts_with("[json.") ? text.substr(text.find(' ') + 1) : text;
}

// Throws Error if an object in `text` has a duplicate key, of which nlohmann_json would silently keep the
// last. This is a separate pass that discards all values, because parsing an array of objects with a callback
// takes quadratic time.
void reject_duplicate_keys(std::string_view text) {
  std::map<int, std::set<std::string>> keys;
  const auto check_key = [&](int depth, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) {
      keys[depth + 1].clear();
    } else if (event == Json::parse_event_t::key &&
               !keys[depth].insert(to_lower(value.get<std::string>())).second) {
      throw Error(fmt::format("duplicate key {}", value.dump()));
    }
    return false;
  };
  std::ignore = Json::parse(text, check_key, /*allow_exceptions=*/false, /*ignore_comments=*/true);
}

} // namespace

void read_json_file(const fs::path& file, std::size_t max_mebibytes,
                    const std::function<void(const Json&)>& consume_json) {
  std::string text = read_text_file(file, max_mebibytes);
  try {
    text = remove_trailing_commas(std::move(text));
    reject_duplicate_keys(text);
    consume_json(Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", file.string(), get_error_message(error)));
  }
}

void read_keys(const Json& object, const std::map<std::string, std::function<void(const Json&)>>& readers) {
  if (!object.is_object()) {
    throw Error(fmt::format("expected an object, but found {}", object.type_name()));
  }
  for (const auto& entry : object.items()) {
    const auto reader = std::ranges::find_if(
        readers, [&](const auto& candidate) { return equals_ignoring_case(candidate.first, entry.key()); });
    if (reader == readers.end()) {
      std::vector<std::string> names;
      std::ranges::transform(readers, std::back_inserter(names),
                             [](const auto& candidate) { return candidate.first; });
      throw Error(fmt::format("unknown key \"{}\"; expected one of {}", entry.key(), join(names, ", ")));
    }
    try {
      reader->second(entry.value());
    } catch (const std::exception& error) {
      throw Error(fmt::format("in \"{}\": {}", entry.key(), get_error_message(error)));
    }
  }
}

} // namespace td::cli
