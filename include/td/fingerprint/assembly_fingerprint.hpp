#pragma once

#include "td/fingerprint/declaration_hasher.hpp"
#include "td/fingerprint/type_initializer.hpp"
#include "td/model/dependency.hpp"

#include <set>

namespace td::fingerprint {

// Computes the checksums of dependencies on one first-party assembly, on demand. Its methods throw Error if
// the file is malformed.
class AssemblyFingerprint {
public:
  AssemblyFingerprint(std::string file, const std::string& file_name, const Checkout& checkout);
  AssemblyFingerprint(const AssemblyFingerprint&) = delete;
  AssemblyFingerprint& operator=(const AssemblyFingerprint&) = delete;

  // Returns the current checksum of `dependency`, or 0 if its method, type or resource does not exist.
  Hash compute_checksum(const Dependency& dependency);

  // Returns the checksum of DependencyKind::hooks, which depends on other assemblies too. `hook_types`
  // contains the keys of the hook types of all those assemblies.
  Hash compute_hooks_checksum(const std::set<Hash>& hook_types);

  // Returns the DependencyKind::blocks dependency on the blocks of `method` whose `hit_flags` are set. `path`
  // is the Dependency::path of this assembly.
  Dependency make_blocks_dependency(std::string path, Token method, Bytes hit_flags);
  // Returns the DependencyKind::version dependency on this assembly at `path`. It stays valid while either
  // the compiled or the declared version is unchanged: a stamp from a CI run changes only the first, and a
  // refactored project file only the second.
  Dependency make_version_dependency(std::string path);

  // Returns the result of split_type_initializer for `type`.
  const std::optional<TypeInitializer>& get_type_initializer(Token type);
  // Returns the result of find_framework_hooks for this assembly.
  const std::vector<Token>& get_hooks();
  // Returns the types that have one of `keys` or derive from a type that does. A hook attribute can be
  // inherited.
  std::vector<Token> find_derived_types(const std::set<Hash>& keys);
  // Returns the top-level types whose full name equals `name`, ignoring case.
  std::vector<Token> find_types_by_name(std::string_view name);
  // Returns the display name of `type_or_method`, such as "Cart.Total()" or "Cart.Item".
  std::string format_name(Token type_or_method) const;
  // Returns the first user-defined method whose display name is `text`, or a null token.
  Token find_method_by_display_name(const std::string& text);

  const assembly::Image& get_image() const { return m_image; }
  const Metadata& get_metadata() const { return m_image.get_metadata(); }
  FrameworkTraitsList get_frameworks() const { return m_frameworks; }
  TokenHasher& get_token_hasher() { return m_tokens; }
  DeclarationHasher& get_declaration_hasher() { return m_declarations; }

  // Caches the checksum of DependencyKind::links by the set of referenced assemblies, which is the same in
  // most output directories.
  std::map<Hash, Hash> link_checksums;

private:
  Hash compute_method_checksum(Token method);
  Hash compute_impure_checksum(Token method);
  Hash compute_statics_checksum(Token type, const StaticsDetail& detail);
  Hash compute_blocks_checksum(Token method, const Dependency& dependency);
  Hash compute_traversal_checksum(Token method, const assembly::MethodBody& body, Hash traversal);
  Hash compute_type_checksum(Token type, const Dependency& dependency);
  Hash compute_assembly_checksum();
  Hash compute_version_checksum();
  Hash compute_compiled_version_checksum();
  Hash compute_type_list_checksum(bool is_exported_only);
  Hash compute_content_checksum();
  Hash compute_resources_checksum(const Dependency& dependency);
  Hash compute_references_checksum();

  std::string m_file;
  FrameworkTraitsList m_frameworks;
  std::optional<Hash> m_declared_version;
  assembly::Image m_image;
  TokenHasher m_tokens;
  AttributeHasher m_attributes;
  DeclarationHasher m_declarations;
  // These two are indexed by row. An element is 0 until it is computed.
  std::vector<Hash> m_method_checksums;
  std::vector<Hash> m_layout_checksums;
  std::map<Token, Hash> m_required_assembly_hashes;
  std::map<Token, std::optional<TypeInitializer>> m_type_initializers;
  std::map<DependencyKind, Hash> m_assembly_checksums;
  std::optional<std::vector<Token>> m_hooks;
  std::unordered_multimap<std::string, Token> m_types_by_name;
  std::unordered_map<std::string, Token> m_methods_by_display_name;
};

} // namespace td::fingerprint
