#include "td/base/timestamps.hpp"

#include <catch2/catch.hpp>

using namespace td;

TEST_CASE("timestamps are parsed and formatted as in .NET") {
  CHECK(format_timestamp(parse_timestamp("2024-02-29T23:30:01.1234567-03:30").value()) ==
        "2024-03-01T03:00:01.1234567+00:00");
  CHECK(parse_timestamp("2024-03-01T03:00:01Z").value() == parse_timestamp("2024-03-01T03:00:01"));
  CHECK(parse_timestamp("2024-03-01T03:00:01Z").value() == parse_timestamp("2024-03-01T12:00:01+09:00"));
  for (const char* text : {"", "2023-02-29T00:00:00", "0001-01-01T00:00:00", "9999-01-01T00:00:00",
                           "2024-01-01T00:00:nan", "2024-01-01", "2024-01-01T24:00:00", "2024-01-01T00:00:61",
                           "2024-01-01T00:00:00+03", "2024-01-01T00:00:00;"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_timestamp(text));
  }
}

TEST_CASE("time spans are parsed and formatted as in .NET") {
  CHECK(format_time_span(Seconds(93784.5)) == "1.02:03:04.5000000");
  CHECK(format_time_span(Seconds(-1)) == "00:00:00.0000000");
  CHECK(parse_time_span("1.02:03:04.5") == Seconds(93784.5));
  CHECK(parse_time_span("26:03:04.5") == Seconds(93784.5));
  for (const char* text : {"", "00:00", "-01:00:00", "00:60:00", "99999.00:00:00"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_time_span(text));
  }
}
