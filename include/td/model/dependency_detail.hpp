#pragma once

#include "td/base/hash.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The typed forms of Dependency::detail, one for each kind that has a detail. Maps store the encoded forms.
// Unless its comment says otherwise, `decode` throws Error if `detail` is truncated.
namespace td {

// For DependencyKind::method. Decoding cannot fail.
struct MethodDetail {
  // If true, the method is a type initializer, and its pure field initializers do not count. Each one whose
  // field was read is a DependencyKind::statics.
  bool omits_pure_initializers = false;

  std::string encode() const { return omits_pure_initializers ? "impure" : ""; }
  static MethodDetail decode(std::string_view detail) { return {!detail.empty()}; }
};

// For DependencyKind::statics. Decoding cannot fail.
struct StaticsDetail {
  // If not empty, the dependency covers only the pure initializers of the field with this name.
  std::string field_name;

  std::string encode() const { return field_name; }
  static StaticsDetail decode(std::string_view detail) { return {std::string(detail)}; }
};

// For DependencyKind::blocks.
struct BlocksDetail {
  // The checksum of the entire method. While that is unchanged, the blocks need not be traversed.
  Hash method_checksum = 0;
  // One bit for each control-flow edge in traversal order, set if the target block ran.
  std::string edge_bits;

  std::string encode() const;
  static BlocksDetail decode(std::string_view detail);
};

enum class MemberKind : std::uint8_t { methods, constructors, properties, events, fields, nested_types };
constexpr std::uint8_t k_member_kind_count = 6;

// One of the lists that reflection returns for a type.
struct MemberList {
  MemberKind kind{};
  bool includes_non_public = false;

  // The trace log stores the same byte.
  constexpr std::uint8_t to_byte() const {
    return static_cast<std::uint8_t>(kind) | (includes_non_public ? k_non_public_bit : 0);
  }
  static constexpr MemberList from_byte(std::uint8_t byte) {
    return {static_cast<MemberKind>(byte & ~k_non_public_bit), (byte & k_non_public_bit) != 0};
  }

  std::string encode() const;
  static MemberList decode(std::string_view detail);

private:
  static constexpr std::uint8_t k_non_public_bit = 0x80;
};

// For DependencyKind::members: the members of `list` that a lookup of `name` can return.
struct MembersDetail {
  MemberList list;
  // Empty for the entire list. If it ends in '*', the text before that is a prefix.
  std::string name;
  bool ignores_case = false;

  // Returns false only if no lookup of `name` can return a member named `member_name`.
  bool matches_name(std::string_view member_name) const;

  std::string encode() const;
  static MembersDetail decode(std::string_view detail);
};

// For DependencyKind::dispatch. Decoding cannot fail.
struct DispatchDetail {
  std::string method_name; // Empty for all virtual methods.

  std::string encode() const { return method_name; }
  static DispatchDetail decode(std::string_view detail) { return {std::string(detail)}; }
};

// For DependencyKind::generated_members.
struct GeneratedMembersDetail {
  MemberList list; // MemberKind::nested_types selects the generated types themselves.
  // If false, selects the members that the compiler adds to user-defined types.
  bool is_in_generated_types = true;
  // If false, only the distinct categories of the members count, and not their names or their number.
  bool is_exact = false;

  std::string encode() const;
  static GeneratedMembersDetail decode(std::string_view detail);
};

// For DependencyKind::resource. Decoding cannot fail.
struct ResourceDetail {
  // If true, the resource is a .resources file, and only the part that `key` selects counts.
  bool is_partial = false;
  // The name of one entry. If it is empty, the part is all that determines whether the file loads.
  std::string key;

  std::string encode() const { return is_partial ? '=' + key : ""; }
  static ResourceDetail decode(std::string_view detail) {
    return detail.empty() ? ResourceDetail() : ResourceDetail{true, std::string(detail.substr(1))};
  }
};

// For DependencyKind::directory. Decoding cannot fail.
struct DirectoryDetail {
  // If not empty, only the names that match it count. Its only wildcard is '*', letter case is ignored, and a
  // name that is not ASCII always matches.
  std::string pattern;

  // Returns the detail that covers each name that the expression `search_expression` of .NET's
  // FileSystemName matches, for any MatchType and MatchCasing.
  static DirectoryDetail from_search_expression(std::string_view search_expression);

  bool matches_name(std::string_view name) const;

  std::string encode() const { return pattern; }
  static DirectoryDetail decode(std::string_view detail) { return {std::string(detail)}; }
};

// For DependencyKind::version. A malformed `detail` decodes to no checksum.
struct VersionDetail {
  std::optional<Hash> compiled_checksum; // The checksum of the versions in the recorded assembly.

  std::string encode() const;
  static VersionDetail decode(std::string_view detail);
};

// For DependencyKind::scratch. A malformed `detail` decodes to no checksum.
struct ScratchDetail {
  // The checksum of the file or directory when the class finished. Without one, the path must be absent.
  std::optional<Hash> final_checksum;

  std::string encode() const;
  static ScratchDetail decode(std::string_view detail);
};

// For DependencyKind::state_write. A malformed `detail` decodes to no key.
struct StateWriteDetail {
  // The key of a method whose change may alter the stored value. Without one, any change to the class may.
  std::optional<Hash> method_key;

  std::string encode() const;
  static StateWriteDetail decode(std::string_view detail);
};

} // namespace td
