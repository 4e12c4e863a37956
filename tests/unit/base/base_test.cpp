#include "td/base/glob.hpp"
#include "td/base/hash.hpp"
#include "td/base/text.hpp"
#include "td/base/time.hpp"
#include "td/base/varint.hpp"

#include <catch2/catch.hpp>

using namespace td;

TEST_CASE("Hasher distinguishes string boundaries") {
  CHECK(Hasher().add("ab").add("c").finish() != Hasher().add("a").add("bc").finish());
}

TEST_CASE("split trims the parts and omits empty ones") {
  CHECK(split(" a;;b c ;", ';') == std::vector<std::string>{"a", "b c"});
}

TEST_CASE("format_duration rounds into the next unit") {
  CHECK(format_duration(Seconds(0.012)) == "12 ms");
  CHECK(format_duration(Seconds(59.99)) == "1 min 0 s");
  CHECK(format_duration(Seconds(4800)) == "1 h 20 min");
}

TEST_CASE("matches_glob treats only * and ? as wildcards") {
  CHECK(matches_glob("*.sql", "db/a.sql.sql"));
  CHECK(matches_glob("a*b?", "abbc"));
  CHECK(matches_glob(R"(pages\[id].*)", R"(pages\[id].razor)"));
  CHECK_FALSE(matches_glob("[id]", "i"));
  CHECK_FALSE(matches_glob("a?", "a"));
}

TEST_CASE("matches_glob ignores case and matches descendants only on request") {
  CHECK_FALSE(matches_glob("DB", "db"));
  CHECK(matches_glob("DB", "db", {.ignores_case = true}));
  CHECK_FALSE(matches_glob("db", "db/a.sql"));
  CHECK(matches_glob("db", "db/a.sql", {.matches_descendants = true}));
  CHECK_FALSE(matches_glob("db", "db2/a.sql", {.matches_descendants = true}));
}

TEST_CASE("varints round-trip, and an incomplete one is not consumed") {
  std::string blob;
  append_varint(blob, 300);
  CHECK(blob == "\xAC\x02");
  append_varint(blob, 0xFFFFFFFF);
  blob += '\x80';
  std::string_view remaining = blob;
  CHECK(read_varint(remaining) == 300);
  CHECK(read_varint(remaining) == 0xFFFFFFFF);
  CHECK_FALSE(try_read_varint(remaining));
  CHECK(remaining == "\x80");
  CHECK_THROWS_AS(read_varint(remaining), Error);
}
