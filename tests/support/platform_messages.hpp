#pragma once

#include "common/frames.hpp"

#include <map>
#include <string>

// Encodes messages as a Microsoft.Testing.Platform application sends them.
namespace td::testing {

inline std::string encode_fields(const std::map<char, std::string>& values) {
  std::string bytes{static_cast<char>(values.size()), '\0'};
  for (const auto& [id, value] : values) {
    bytes += std::string{id, '\0'} + execution::make_frame(value);
  }
  return bytes;
}

inline std::string encode_single_item_list(const std::string& element) {
  return std::string("\1\0\0\0", 4) + element;
}

inline std::string encode_request(char kind, const std::string& body) {
  return std::string{kind, '\0', '\0', '\0'} + body;
}

inline const std::string k_failed_test = encode_request(
    6, encode_fields({{4, encode_single_item_list(encode_fields(
                              {{1, "uid"},
                               {2, "N.C.M(1)"},
                               {3, "\3"},
                               {4, std::string("\x80\x96\x98\0\0\0\0\0", 8)},
                               {6, encode_single_item_list(encode_fields({{1, "wrong"}, {3, "at M"}}))},
                               {7, "printed"},
                               {99, "from a later version"}}))}}));

} // namespace td::testing
