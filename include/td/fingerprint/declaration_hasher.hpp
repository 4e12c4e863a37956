#pragma once

#include "td/fingerprint/attribute_hasher.hpp"
#include "td/model/dependency_detail.hpp"

#include <set>

namespace td::fingerprint {

// Hashes the declarations of types and members, without their IL.
class DeclarationHasher {
public:
  DeclarationHasher(const Metadata& metadata, TokenHasher& tokens, AttributeHasher& attributes,
                    FrameworkTraitsList frameworks)
      : m_metadata(metadata), m_tokens(tokens), m_attributes(attributes), m_frameworks(frameworks) {}

  Hash hash_method(Token method, Annotations annotations);
  Hash hash_type_layout(Token type);
  // Returns the hash of all that initializes the static fields of `type`. Unlike an explicit static
  // constructor, field initializers run only when a static field is used.
  Hash hash_statics(Token type);
  Hash hash_members(Token type, const MembersDetail& query);
  // Returns the hash of the virtual methods of `type` that can receive a call of `name`, or of all of them if
  // `name` is empty.
  Hash hash_virtual_methods(Token type, std::string_view name);

  // Returns the members of `type` in `list`, in metadata order, without those that the compiler numbers.
  std::vector<Token> list_members(Token type, MemberList list);
  // Returns those members of `type` in `query.list` that match `query.name`.
  std::vector<Token> find_members(Token type, const MembersDetail& query);
  // Returns the names of the assemblies that the nested types of `type` require. The runtime loads all those
  // types to look up one of them.
  std::set<std::string_view> find_nested_type_assemblies(Token type);
  // Returns the fields that determine the layout of `type`, which matter even if no code references them.
  std::vector<Token> list_layout_fields(Token type) const;
  // Returns the names under which virtual calls dispatch to `method`.
  std::vector<std::string_view> list_slot_names(Token method) const;

private:
  // Indexes properties, events and nested types, whose tables are not sorted by their declaring type.
  using MemberRows = std::multimap<std::pair<Token, MemberKind>, assembly::Rows>;

  const MemberRows& get_member_rows();
  Hash hash_member(Token member, Annotations annotations);
  Hash hash_generic_parameters(Token owner, Annotations annotations);
  void add_constant_and_marshalling(Hasher& hasher, Token parent) const;
  Bytes find_nullable_context(Token type_or_method) const;
  bool is_visible(Token member) const;

  const Metadata& m_metadata;
  TokenHasher& m_tokens;
  AttributeHasher& m_attributes;
  FrameworkTraitsList m_frameworks;
  std::optional<MemberRows> m_member_rows;
};

} // namespace td::fingerprint
