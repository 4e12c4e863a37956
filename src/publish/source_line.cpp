// A stack frame has the form "at Shop.Cart.Total() in /repo/src/Cart.cs:line 41". The keywords are localized
// ("dans ...:ligne 41") and some runners omit "line", so the parser relies only on the path and the last
// number.

#include "source_line.hpp"

#include "td/base/text.hpp"

#include <charconv>

namespace td::publish {

namespace {

constexpr std::size_t k_max_frame_size = 4096;
// ContinuousIntegrationBuild replaces the repository root by this prefix.
constexpr std::string_view k_mapped_root = "/_/";

std::optional<std::string> find_repository_file(std::string_view path, const fs::path& root) {
  const fs::path full_path =
      path.starts_with(k_mapped_root) ? root / path.substr(k_mapped_root.size()) : fs::path(path);
  std::optional<std::string> relative_path = get_relative_path(root, full_path);
  // The test framework's frames have the same prefix, but their files do not exist in the repository.
  std::error_code ignored;
  return relative_path && fs::is_regular_file(full_path, ignored) ? relative_path : std::nullopt;
}

std::optional<SourceLine> parse_frame(std::string_view frame, const fs::path& root) {
  const std::size_t colon_offset = frame.rfind(':');
  const std::size_t number_offset = frame.find_first_of("0123456789", colon_offset);
  int line = 0;
  if (number_offset == std::string_view::npos ||
      std::from_chars(frame.data() + number_offset, frame.data() + frame.size(), line).ec != std::errc()) {
    return std::nullopt;
  }
  // F# names, like paths, can contain spaces and slashes.
  for (std::size_t space_offset = frame.find(" /"); space_offset < colon_offset;
       space_offset = frame.find(" /", space_offset + 1)) {
    if (std::optional<std::string> file =
            find_repository_file(frame.substr(space_offset + 1, colon_offset - space_offset - 1), root)) {
      return SourceLine{std::move(*file), line};
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<SourceLine> find_source_line(std::string_view stack_trace, const fs::path& root) {
  for (const std::string& frame : split(stack_trace, '\n')) {
    if (std::optional<SourceLine> found =
            frame.size() <= k_max_frame_size ? parse_frame(frame, root) : std::nullopt) {
      return found;
    }
  }
  return std::nullopt;
}

} // namespace td::publish
