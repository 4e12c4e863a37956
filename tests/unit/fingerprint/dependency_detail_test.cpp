#include "td/base/error.hpp"
#include "td/model/dependency_detail.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace std::string_literals;

TEST_CASE("each dependency detail has the encoding that maps store") {
  CHECK(BlocksDetail{0x0102, "\5"}.encode() == "\2\1\0\0\0\0\0\0\5"s);
  CHECK(MemberList{MemberKind::fields, true}.encode() == "\x84");
  CHECK(GeneratedMembersDetail{{MemberKind::fields, false}, false, true}.encode() == "\4uexact");
  CHECK(ScratchDetail{0xAB}.encode() == "00000000000000ab");
  CHECK(StateWriteDetail{}.encode().empty());
}

TEST_CASE("a dependency detail is decoded, and a truncated one is rejected") {
  CHECK(BlocksDetail::decode("\2\1\0\0\0\0\0\0\5"s).method_checksum == 0x0102);
  CHECK(MemberList::decode("\x84").kind == MemberKind::fields);
  CHECK(GeneratedMembersDetail::decode("\4g").is_in_generated_types);
  CHECK(StateWriteDetail::decode("00000000000000ab").method_key == 0xABU);
  CHECK_FALSE(VersionDetail::decode("?0000000000000ab").compiled_checksum);
  CHECK_THROWS_AS(BlocksDetail::decode("short"), Error);
  CHECK_THROWS_AS(MemberList::decode(""), Error);
}

TEST_CASE("a member query is encoded as its list, followed by its case rule and its name") {
  const MemberList fields{MemberKind::fields, true};
  CHECK(MembersDetail{fields, "", true}.encode() == fields.encode());
  CHECK(MembersDetail{fields, "X*"}.encode() == "\x84=X*");
  CHECK(MembersDetail::decode("\x84=X*").name == "X*");
  CHECK_FALSE(MembersDetail::decode("\x84=X*").ignores_case);
  CHECK(MembersDetail::decode(MembersDetail{fields, "X", true}.encode()).ignores_case);
  CHECK(MembersDetail::decode("\x84").name.empty());
  CHECK_THROWS_AS(MembersDetail::decode(""), Error);
}

TEST_CASE("a member query matches each name that the runtime's lookup can return") {
  const auto [name, ignores_case, member_name, expected] =
      GENERATE(table<std::string, bool, std::string, bool>({{"", false, "Key", true},
                                                            {"Key", false, "Key", true},
                                                            {"Key", false, "Keys", false},
                                                            {"Key", false, "key", false},
                                                            {"Key", true, "kEY", true},
                                                            {"Key", true, "Keys", false},
                                                            {"Key*", false, "Key", true},
                                                            {"Key*", false, "Keys", true},
                                                            {"Key*", false, "Ke", false},
                                                            {"Key*", false, "keys", false},
                                                            {"Key*", true, "keys", true},
                                                            {"Key", true, "\u212Aey", true},
                                                            {"\u212Aey", true, "key", true},
                                                            {"\u00E9", false, "\u00C9", false}}));
  CAPTURE(name, ignores_case, member_name);
  CHECK(MembersDetail{{}, name, ignores_case}.matches_name(member_name) == expected);
}

TEST_CASE("a directory pattern covers each name that its search expression may match") {
  const auto matches = [](const char* expression, const char* name) {
    return DirectoryDetail::from_search_expression(expression).matches_name(name);
  };
  CHECK(matches("a*.txt", "AB.TXT"));
  CHECK(matches("a>>.txt", "a.txt")); // The Win32 form of a??.txt.
  CHECK(matches("a\"*", "a"));        // The Win32 form of a.*.
  CHECK(matches("a<", "ab"));         // The Win32 form of a*., which matches names without an extension.
  CHECK(matches("a\\*", "a*"));
  CHECK(matches("a?", "a\xC3\xA9"));
  CHECK(matches("s", "\xC5\xBF")); // U+017F, whose upper case is S.
  CHECK(matches("\xC5\xBF", "s"));
  CHECK_FALSE(matches("a*.txt", "b.txt"));
  CHECK_FALSE(matches("a*.txt", "a.txt.bak"));
}
