#pragma once

// Converts to and from the round-trip formats of .NET's DateTimeOffset and TimeSpan, with 100 ns resolution.

#include "td/base/time.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace td {

// Returns `time` in UTC, such as "2026-08-21T09:06:37.4369592+00:00".
std::string format_timestamp(Timestamp time);

// Parses the ISO 8601 timestamp `text`, which is in UTC if it has no offset. Returns nullopt if it is
// malformed, or if its year is outside 1970 to 2200.
std::optional<Timestamp> parse_timestamp(std::string_view text);

// Returns `duration` as "00:00:01.2500000", or as "1.02:00:00.0000000" if it is at least 24 hours.
std::string format_time_span(Seconds duration);

// Parses the output of format_time_span. Returns nullopt if `text` is malformed.
std::optional<Seconds> parse_time_span(std::string_view text);

// Returns `start` plus `duration`, which is clamped to between zero and ten years.
Timestamp add_duration(Timestamp start, Seconds duration);

} // namespace td
