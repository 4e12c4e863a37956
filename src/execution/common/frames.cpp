#include "frames.hpp"

#include "td/assembly/cursor.hpp"

namespace td::execution {

using assembly::Cursor;

std::string make_frame(std::string_view payload) {
  std::string frame;
  assembly::append_bytes(frame, static_cast<std::uint32_t>(payload.size()));
  return frame.append(payload);
}

std::optional<std::string> take_frame(std::string& buffer) {
  constexpr std::size_t k_header_size = sizeof(std::uint32_t);
  if (buffer.size() < k_header_size || buffer.size() - k_header_size < Cursor(buffer).read_u32()) {
    return std::nullopt;
  }
  std::string payload = buffer.substr(k_header_size, Cursor(buffer).read_u32());
  buffer.erase(0, k_header_size + payload.size());
  return payload;
}

std::string encode_strings(const std::vector<std::string>& strings) {
  std::string payload;
  for (const std::string& text : strings) {
    payload += text + '\0';
  }
  return make_frame(payload);
}

std::vector<std::string> decode_strings(std::string_view payload) {
  std::vector<std::string> strings;
  for (std::size_t start = 0, end = 0; (end = payload.find('\0', start)) != std::string_view::npos;
       start = end + 1) {
    strings.emplace_back(payload.substr(start, end - start));
  }
  return strings;
}

} // namespace td::execution
