#include "link_checker.hpp"

#include "td/fingerprint/required_assemblies.hpp"

#include <unordered_set>

namespace td::fingerprint {

namespace {

struct ResolvedType {
  AssemblyFingerprint* owner = nullptr;
  Token token;

  bool operator<(const ResolvedType& other) const {
    return std::pair(owner, token) < std::pair(other.owner, other.token);
  }
};

// The methods that a type, with its ancestors, declares abstract and implements.
struct VirtualSlots {
  std::set<Hash> declared;
  std::set<Hash> implemented;
};

// Keys `method` by its name and parameter count, because generic arguments change the rest of its signature
// in derived types.
Hash get_slot_key(const Metadata& metadata, Token method) {
  const Bytes signature =
      metadata.get_blob(method, method.get_table() == Table::member_ref ? column::member_ref_signature
                                                                        : column::method_signature);
  return Hasher().add(get_member_name(metadata, method)).add(assembly::count_parameters(signature)).finish();
}

// Returns a key for `member` that is the same in every assembly that defines or references it.
Hash get_member_key(AssemblyFingerprint& owner, Token member, assembly::Column signature_column) {
  const assembly::Signature signature =
      assembly::read_signature(owner.get_metadata().get_blob(member, signature_column));
  Hasher hasher;
  hasher.add(get_member_name(owner.get_metadata(), member)).add(signature.skeleton);
  for (const Token type : signature.types) {
    hasher.add(type.get_table() == Table::type_spec ? 0 : owner.get_token_hasher().get_type_key(type));
  }
  return hasher.finish();
}

class LinkChecker {
public:
  LinkChecker(AssemblyFingerprint& assembly, const ReferencedAssemblies& referenced)
      : m_assembly(assembly), m_referenced(referenced) {}

  Hash hash_unresolved() {
    const Metadata& metadata = m_assembly.get_metadata();
    Hash checksum = 1;
    for (const Token row : metadata.get_rows(Table::type_ref)) {
      if (const ResolvedType type = resolve_type(m_assembly, row); type.owner != nullptr && !type.token) {
        checksum += m_assembly.get_token_hasher().hash_token(row);
      }
    }
    for (const Token row : metadata.get_rows(Table::member_ref)) {
      const ResolvedType type = resolve_type(m_assembly, get_declaring_type(metadata, row));
      if (type.token &&
          !get_member_keys(type).contains(get_member_key(m_assembly, row, column::member_ref_signature))) {
        checksum += m_assembly.get_token_hasher().hash_token(row);
      }
    }
    for (const Token row : metadata.get_rows(Table::type_def)) {
      checksum += has_unverified_layout(metadata, row)
                      ? m_assembly.get_declaration_hasher().hash_type_layout(row)
                      : 0;
      if ((metadata.get_number(row, column::type_flags) & flag::type_abstract) == 0) {
        const VirtualSlots& slots = get_virtual_slots({&m_assembly, row});
        for (const Hash slot : slots.declared) {
          checksum += slots.implemented.contains(slot)
                          ? 0
                          : Hasher().add(m_assembly.get_token_hasher().get_type_key(row)).add(slot).finish();
        }
      }
    }
    return checksum;
  }

private:
  // The result has no owner if `type` is not first-party, and a null token if its owner does not define it.
  ResolvedType resolve_type(AssemblyFingerprint& from, Token type) const {
    if (!type || type.get_table() == Table::type_def) {
      return {type ? &from : nullptr, type};
    }
    const Token scope =
        from.get_metadata().get_token(get_nesting(from.get_metadata(), type).back(), column::type_ref_scope);
    const auto owner =
        scope.get_table() == Table::assembly_ref
            ? m_referenced.find(from.get_metadata().get_string(scope, column::assembly_ref_name))
            : m_referenced.end();
    return owner == m_referenced.end()
               ? ResolvedType()
               : ResolvedType{owner->second, owner->second->get_token_hasher().find_type(
                                                 from.get_token_hasher().get_type_key(type))};
  }

  const std::unordered_set<Hash>& get_member_keys(ResolvedType type) {
    const auto [entry, is_new] = m_members.try_emplace(type);
    if (is_new) {
      for (const Token field : type.owner->get_metadata().get_list(type.token, column::type_fields)) {
        entry->second.insert(get_member_key(*type.owner, field, column::field_signature));
      }
      for (const Token method : type.owner->get_metadata().get_list(type.token, column::type_methods)) {
        entry->second.insert(get_member_key(*type.owner, method, column::method_signature));
      }
    }
    return entry->second;
  }

  const VirtualSlots& get_virtual_slots(ResolvedType type, std::size_t depth = 0) {
    const auto [entry, is_new] = m_slots.try_emplace(type);
    VirtualSlots& slots = entry->second;
    if (!is_new || depth > k_max_inheritance_depth) {
      return slots;
    }
    const Metadata& metadata = type.owner->get_metadata();
    for (const Token parent : get_base_types(metadata, type.token)) {
      if (const ResolvedType ancestor = resolve_type(*type.owner, get_generic_definition(metadata, parent));
          ancestor.token) {
        const VirtualSlots inherited = get_virtual_slots(ancestor, depth + 1);
        slots.declared.insert(inherited.declared.begin(), inherited.declared.end());
        slots.implemented.insert(inherited.implemented.begin(), inherited.implemented.end());
      }
    }
    for (const Token method : metadata.get_list(type.token, column::type_methods)) {
      if (const std::uint32_t flags = metadata.get_number(method, column::method_flags);
          (flags & flag::method_virtual) != 0) {
        ((flags & flag::method_abstract) != 0 ? slots.declared : slots.implemented)
            .insert(get_slot_key(metadata, method));
      }
    }
    for (const Token row : metadata.find_rows(column::method_impl_class, type.token)) {
      slots.implemented.insert(
          get_slot_key(metadata, metadata.get_token(row, column::method_impl_declaration)));
    }
    return slots;
  }

  AssemblyFingerprint& m_assembly;
  const ReferencedAssemblies& m_referenced;
  std::map<ResolvedType, std::unordered_set<Hash>> m_members;
  std::map<ResolvedType, VirtualSlots> m_slots;
};

} // namespace

Hash hash_unresolved_references(AssemblyFingerprint& assembly, const ReferencedAssemblies& referenced) {
  return LinkChecker(assembly, referenced).hash_unresolved();
}

} // namespace td::fingerprint
