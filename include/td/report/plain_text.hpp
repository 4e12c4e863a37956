#pragma once

// Test output can contain arbitrary bytes. These functions sanitize it for documents and logs.

#include <string>
#include <string_view>

namespace td::report {

// Returns `text` as UTF-8 that is valid in XML 1.0. Control characters other than tab, LF and CR become
// escape sequences such as \u001b, as in Microsoft's TRX writers. An invalid byte sequence becomes U+FFFD.
std::string make_printable(std::string_view text);

// Returns at most `max_size` bytes of `text`, truncated at a character boundary. A truncated result ends in
// "...".
std::string truncate_text(std::string_view text, std::size_t max_size);

// Returns `text` with each line break replaced by a space.
std::string join_lines(std::string_view text);

// Escapes `text` so that no terminal, Azure Pipelines agent or GitHub runner interprets it as a command.
// `text` must consist of complete lines.
std::string escape_commands(std::string_view text);

} // namespace td::report
