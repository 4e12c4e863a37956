#pragma once

#include <optional>
#include <string>
#include <vector>

namespace td::execution {

// Returns a frame: the length of `payload` as a 32-bit little-endian integer, followed by `payload`.
std::string make_frame(std::string_view payload);
// Removes the first frame from `buffer` and returns its payload. Returns std::nullopt if it is incomplete.
std::optional<std::string> take_frame(std::string& buffer);

// Returns a frame whose payload is `strings`, each terminated by a null character.
std::string encode_strings(const std::vector<std::string>& strings);
std::vector<std::string> decode_strings(std::string_view payload);

} // namespace td::execution
