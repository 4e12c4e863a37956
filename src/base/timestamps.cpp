#include "td/base/timestamps.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace td {

namespace {

namespace chrono = std::chrono;

using Ticks = chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

// These bounds keep every sum of a date and a duration within the range of Timestamp.
constexpr chrono::days k_max_duration{3650};
constexpr chrono::year k_min_year{1970};
constexpr chrono::year k_max_year{2200};

Ticks to_ticks(Seconds duration) {
  return duration > Seconds::zero() ? chrono::round<Ticks>(std::min<Seconds>(duration, k_max_duration))
                                    : Ticks::zero();
}

std::string format_time_of_day(Ticks since_midnight) {
  const chrono::hh_mm_ss time(since_midnight);
  return fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}.{:07}"), time.hours().count(), time.minutes().count(),
                     time.seconds().count(), time.subseconds().count());
}

// Returns a stream of `text` and a final semicolon, so that truncated input is a mismatch: std::get_time does
// not fail reliably at the end of a stream.
std::istringstream open_terminated_stream(std::string_view text) {
  std::istringstream stream(std::string(text) + ';');
  stream.imbue(std::locale::classic());
  stream.unsetf(std::ios::skipws);
  return stream;
}

// Returns true if no read from `stream` has failed, and only the terminator remains.
bool is_fully_parsed(std::istringstream& stream) {
  return stream && stream.get() == ';' && stream.peek() == std::istringstream::traits_type::eof();
}

// Reads seconds with an optional fraction, which std::get_time does not support.
Seconds read_seconds(std::istringstream& stream) {
  double seconds = 0;
  if (stream >> seconds && (seconds < 0 || seconds > 60)) {
    stream.setstate(std::ios::failbit);
  }
  return Seconds(seconds);
}

chrono::minutes to_minutes(const std::tm& fields) {
  return chrono::hours(fields.tm_hour) + chrono::minutes(fields.tm_min);
}

// Reads "Z" or an offset such as "-03:30", if either is present.
chrono::minutes read_utc_offset(std::istringstream& stream) {
  const int designator = stream.peek();
  std::tm fields{};
  if (designator == 'Z') {
    stream.ignore();
  } else if (designator == '+' || designator == '-') {
    stream.ignore() >> std::get_time(&fields, "%H:%M");
  }
  return designator == '-' ? -to_minutes(fields) : to_minutes(fields);
}

} // namespace

std::string format_timestamp(Timestamp time) {
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{}+00:00"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     format_time_of_day(chrono::floor<Ticks>(time - midnight)));
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  std::istringstream stream = open_terminated_stream(text);
  std::tm fields{};
  stream >> std::get_time(&fields, "%Y-%m-%dT%H:%M:");
  const Ticks seconds = to_ticks(read_seconds(stream));
  const chrono::minutes utc_offset = read_utc_offset(stream);
  const chrono::year_month_day date =
      chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!is_fully_parsed(stream) || !date.ok() || date.year() < k_min_year || date.year() > k_max_year) {
    return std::nullopt;
  }
  return chrono::sys_days(date) + to_minutes(fields) + seconds - utc_offset;
}

std::string format_time_span(Seconds duration) {
  const Ticks ticks = to_ticks(duration);
  const auto days = chrono::floor<chrono::days>(ticks);
  const std::string time = format_time_of_day(ticks - days);
  return days.count() == 0 ? time : fmt::format("{}.{}", days.count(), time);
}

std::optional<Seconds> parse_time_span(std::string_view text) {
  std::istringstream stream = open_terminated_stream(text);
  int days_or_hours = 0;
  stream >> days_or_hours;
  const bool has_days = stream.peek() == '.';
  std::tm fields{};
  stream >> std::get_time(&fields, has_days ? ".%H:%M:" : ":%M:");
  const Seconds seconds = read_seconds(stream);
  if (!is_fully_parsed(stream) || days_or_hours < 0 || days_or_hours > k_max_duration.count()) {
    return std::nullopt;
  }
  return chrono::hours(days_or_hours * (has_days ? 24 : 1)) + to_minutes(fields) + seconds;
}

Timestamp add_duration(Timestamp start, Seconds duration) {
  return start + to_ticks(duration);
}

} // namespace td
