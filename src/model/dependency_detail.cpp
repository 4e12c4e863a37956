#include "td/model/dependency_detail.hpp"

#include "td/base/error.hpp"
#include "td/base/glob.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace td {

namespace {

void check_detail_size(std::string_view detail, std::size_t min_size) {
  if (detail.size() < min_size) {
    throw Error("a dependency's detail has " + std::to_string(detail.size()) + " bytes, expected at least " +
                std::to_string(min_size));
  }
}

std::string encode_optional_hash(std::optional<Hash> hash) {
  return hash ? to_hex(*hash) : "";
}

std::optional<Hash> decode_optional_hash(std::string_view detail) {
  Hash hash = 0;
  const auto [end, error] = std::from_chars(detail.data(), detail.data() + detail.size(), hash, 16);
  return error == std::errc() && end == detail.data() + detail.size() ? std::optional(hash) : std::nullopt;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char character) { return character < 0x80; });
}

} // namespace

std::string BlocksDetail::encode() const {
  return std::string(reinterpret_cast<const char*>(&method_checksum), sizeof method_checksum) + edge_bits;
}

BlocksDetail BlocksDetail::decode(std::string_view detail) {
  check_detail_size(detail, sizeof(Hash));
  BlocksDetail blocks{.edge_bits = std::string(detail.substr(sizeof(Hash)))};
  std::memcpy(&blocks.method_checksum, detail.data(), sizeof(Hash));
  return blocks;
}

std::string MemberList::encode() const {
  return {static_cast<char>(to_byte())};
}

MemberList MemberList::decode(std::string_view detail) {
  check_detail_size(detail, 1);
  return from_byte(static_cast<std::uint8_t>(detail[0]));
}

bool MembersDetail::matches_name(std::string_view member_name) const {
  // The runtime folds case by Unicode rules, under which the Kelvin sign equals 'k'.
  if (name.empty() || (ignores_case && !(is_ascii(name) && is_ascii(member_name)))) {
    return true;
  }
  std::string_view expected = name;
  if (expected.ends_with('*')) {
    expected.remove_suffix(1);
    member_name = member_name.substr(0, expected.size());
  }
  return ignores_case ? equals_ignoring_case(member_name, expected) : member_name == expected;
}

std::string MembersDetail::encode() const {
  return name.empty() ? list.encode() : list.encode() + (ignores_case ? 'i' : '=') + name;
}

MembersDetail MembersDetail::decode(std::string_view detail) {
  const MemberList list = MemberList::decode(detail);
  return detail.size() > 2 ? MembersDetail{list, std::string(detail.substr(2)), detail[1] != '='}
                           : MembersDetail{list};
}

std::string GeneratedMembersDetail::encode() const {
  return list.encode() + (is_in_generated_types ? 'g' : 'u') + (is_exact ? "exact" : "");
}

GeneratedMembersDetail GeneratedMembersDetail::decode(std::string_view detail) {
  check_detail_size(detail, 2);
  return {MemberList::decode(detail), detail[1] == 'g', detail.size() > 2};
}

DirectoryDetail DirectoryDetail::from_search_expression(std::string_view search_expression) {
  // '<', '>' and '"' are the DOS wildcards, and a backslash escapes a character. '*' covers each of them, and
  // any letter case of a character that is not ASCII.
  constexpr std::string_view k_special_characters = R"(*?<>"\)";
  std::string pattern;
  for (const char character : search_expression) {
    if (k_special_characters.find(character) == std::string_view::npos && is_ascii({&character, 1})) {
      pattern += character;
    } else if (!pattern.ends_with('*')) {
      pattern += '*';
    }
  }
  return {pattern == "*" ? "" : pattern};
}

bool DirectoryDetail::matches_name(std::string_view name) const {
  return pattern.empty() || matches_glob(pattern, name, {.ignores_case = true}) || !is_ascii(name);
}

std::string VersionDetail::encode() const {
  return encode_optional_hash(compiled_checksum);
}

VersionDetail VersionDetail::decode(std::string_view detail) {
  return {decode_optional_hash(detail)};
}

std::string ScratchDetail::encode() const {
  return encode_optional_hash(final_checksum);
}

ScratchDetail ScratchDetail::decode(std::string_view detail) {
  return {decode_optional_hash(detail)};
}

std::string StateWriteDetail::encode() const {
  return encode_optional_hash(method_key);
}

StateWriteDetail StateWriteDetail::decode(std::string_view detail) {
  return {decode_optional_hash(detail)};
}

} // namespace td
