#pragma once

#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/fingerprint/checkout.hpp"

#include <array>
#include <map>
#include <set>
#include <unordered_map>

namespace td::fingerprint {

using assembly::Bytes;
using assembly::Metadata;
using assembly::Table;
using assembly::Token;
namespace column = assembly::column;
namespace flag = assembly::flag;

// Limits the traversal of base types, because a malformed file may contain an inheritance cycle.
constexpr std::size_t k_max_inheritance_depth = 100;

// Maps metadata tokens to hashes of their names, because row numbers change between builds.
//
// A closure or lambda is keyed by the method that first uses it and by its index among those of the same
// category in that method, not by the compiler's ordinal. A new one in one branch therefore seldom changes
// the keys in another. Any one-to-one keying is safe, because executed code hashes the keys of all that it
// uses.
class TokenHasher {
public:
  TokenHasher(const assembly::Image& image, const Checkout& checkout);

  // Returns the key of `type`, which is the same for its definition and for every reference to it.
  Hash get_type_key(Token type);
  Hash get_method_key(Token method) const { return m_method_keys.at(method.get_row()); }
  // These two return a null token if no definition has `key`.
  Token find_type(Hash key) const;
  Token find_method(Hash key) const;

  // Returns the hash of what `token` names, which may be any instruction operand, type or member.
  Hash hash_token(Token token);
  Hash hash_signature(Bytes blob) { return hash_token(assembly::read_signature(blob)); }
  Hash hash_token(const assembly::Signature& signature);

  // Returns true if the compiler generated `type` or a type that encloses it.
  bool is_generated(Token type) const { return m_origins.at(type.get_row()) != TypeOrigin::user; }
  // Returns true if the compiler generated the field or method `member` and put an ordinal in its name.
  bool is_numbered(Token member) const;
  // Returns the method by which the closure or state machine `type` is keyed, or a null token for any other
  // type.
  Token get_owner_method(Token type) const { return m_owner_methods.at(type.get_row()); }

  // Returns the key of the type with the CLR name `full_name`, such as "Shop.Outer+Inner".
  static Hash get_type_key(std::string_view full_name);

private:
  enum class TypeOrigin : std::uint8_t { user, shared, numbered };

  TypeOrigin classify_type(Token type) const;
  std::string get_stable_name(Token type) const;
  void set_key(Token definition, Hash key);
  void assign_method_keys(Token type, std::vector<Token>& keyed_methods);
  void assign_keys_by_first_use(std::vector<Token>& methods);
  // `counts` has the number of definitions of each category that are already keyed by the method `user`.
  void assign_key_if_numbered(Token token, Token user, std::map<Hash, Hash>& counts,
                              std::vector<Token>& keyed_methods);
  Hash hash_type_category(Token type) const;
  Hash hash_method_category(Token method);
  // Returns the definition of `member` if it references a numbered member of a generic type, and otherwise
  // `member`.
  Token resolve_numbered_member(Token member) const;
  Hash compute_token_hash(Token token);
  Hash hash_field(Token field);
  Hash count_preceding_similar_fields(Token field) const;
  Hash hash_user_string(Token token) const;

  const assembly::Image& m_image;
  const Metadata& m_metadata;
  std::u16string m_root;
  std::vector<TypeOrigin> m_origins; // These four are indexed by row.
  std::vector<Token> m_owner_methods;
  std::vector<Hash> m_type_keys;
  std::vector<Hash> m_method_keys;
  std::unordered_map<Hash, Token> m_definitions;
  std::set<Token> m_tag_helper_ids; // The literals that Razor generates for tag helpers.
  // Indexed by table and row. An element is 0 until it is computed.
  std::array<std::vector<Hash>, 64> m_token_hashes;
  std::array<std::vector<bool>, 64> m_visited;
};

} // namespace td::fingerprint
