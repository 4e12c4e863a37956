#include "route_template.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

std::vector<std::string_view> split_segments(std::string_view text) {
  text.remove_prefix(text.starts_with("~/") ? 1 : 0);
  std::vector<std::string_view> segments;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('/', start), text.size());
    if (end > start) {
      segments.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return segments;
}

// Returns true if `segment` may match several segments of a path, or if it may end in the middle of a
// parameter, whose constraint or default value can contain a slash.
bool may_span_segments(std::string_view segment) {
  return segment.find("{*") != std::string_view::npos || segment.find("{{") != std::string_view::npos ||
         segment.find("}}") != std::string_view::npos ||
         std::ranges::count(segment, '{') != std::ranges::count(segment, '}');
}

// Routing ignores the case of all letters, and hash_segment only that of ASCII ones.
bool is_ascii_literal(std::string_view segment) {
  return std::ranges::none_of(segment,
                              [](char character) { return character == '{' || (character & 0x80) != 0; });
}

} // namespace

RouteTemplate parse_route_template(std::string_view text, std::string_view substituted_text) {
  const std::vector<std::string_view> segments = split_segments(text);
  const std::vector<std::string_view> substituted = split_segments(substituted_text);
  RouteTemplate route;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    if (may_span_segments(segments[index])) {
      route.has_catch_all = true;
      break;
    }
    const std::string_view value =
        substituted.size() == segments.size() ? substituted[index] : segments[index];
    // Any parameter may have a default value that the template does not show.
    route.segments.push_back({is_ascii_literal(value) ? std::optional(hash_segment(value)) : std::nullopt,
                              segments[index].find('{') != std::string_view::npos});
  }
  return route;
}

} // namespace td::analysis
