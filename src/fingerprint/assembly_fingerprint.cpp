#include "td/fingerprint/assembly_fingerprint.hpp"

#include "generated_names.hpp"
#include "il_checksum.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/framework_types.hpp"
#include "td/fingerprint/generated_members.hpp"
#include "td/fingerprint/required_assemblies.hpp"

#include <algorithm>

namespace td::fingerprint {

namespace {

constexpr Token k_assembly(Table::assembly, 1);
constexpr Token k_module_type(Table::type_def, 1);

std::optional<Hash> find_declared_version(const std::string& file_name, const Checkout& checkout) {
  const auto found = checkout.assemblies.find(file_name);
  return found == checkout.assemblies.end() ? std::nullopt : found->second;
}

} // namespace

AssemblyFingerprint::AssemblyFingerprint(std::string file, const std::string& file_name,
                                         const Checkout& checkout)
    : m_file(std::move(file)), m_frameworks(checkout.framework_traits),
      m_declared_version(find_declared_version(file_name, checkout)), m_image(m_file),
      m_tokens(m_image, checkout), m_attributes(get_metadata(), m_tokens, checkout),
      m_declarations(get_metadata(), m_tokens, m_attributes, m_frameworks),
      m_method_checksums(get_metadata().get_rows(Table::method_def).count + 1),
      m_layout_checksums(get_metadata().get_rows(Table::type_def).count + 1) {}

Hash AssemblyFingerprint::compute_checksum(const Dependency& dependency) {
  const auto get_or_compute = [&](auto compute) {
    if (!m_assembly_checksums.contains(dependency.kind)) {
      m_assembly_checksums[dependency.kind] = compute();
    }
    return m_assembly_checksums[dependency.kind];
  };
  switch (dependency.kind) {
  case DependencyKind::method:
  case DependencyKind::blocks:
  case DependencyKind::declaration: {
    const Token method = m_tokens.find_method(dependency.key);
    if (method && dependency.kind == DependencyKind::method &&
        MethodDetail::decode(dependency.detail).omits_pure_initializers) {
      return compute_impure_checksum(method);
    }
    return !method                                     ? 0
           : dependency.kind == DependencyKind::method ? compute_method_checksum(method)
           : dependency.kind == DependencyKind::blocks
               ? compute_blocks_checksum(method, dependency)
               : m_declarations.hash_method(method, Annotations::counted);
  }
  case DependencyKind::type_layout:
  case DependencyKind::statics:
  case DependencyKind::members:
  case DependencyKind::dispatch: {
    const Token type = m_tokens.find_type(dependency.key);
    return type ? compute_type_checksum(type, dependency) : 0;
  }
  case DependencyKind::type_name: {
    Hash sum = 0;
    for (const Token type : find_types_by_name(dependency.name)) {
      sum += m_tokens.get_type_key(type);
    }
    return sum;
  }
  case DependencyKind::resource:
  case DependencyKind::resources:
    return compute_resources_checksum(dependency);
  case DependencyKind::assembly:
    return get_or_compute([&] { return compute_assembly_checksum(); });
  case DependencyKind::description:
    return m_attributes.hash_description(dependency.name);
  case DependencyKind::version:
    return VersionDetail::decode(dependency.detail).compiled_checksum == compute_compiled_version_checksum()
               ? dependency.checksum
               : compute_version_checksum();
  case DependencyKind::types:
  case DependencyKind::exported_types:
    return get_or_compute(
        [&] { return compute_type_list_checksum(dependency.kind == DependencyKind::exported_types); });
  case DependencyKind::generated_members:
    return compute_generated_checksum(*this, dependency);
  case DependencyKind::references:
    return compute_references_checksum();
  case DependencyKind::content:
    return get_or_compute([&] { return compute_content_checksum(); });
  default:
    assembly::throw_malformed("a dependency on an assembly has an unknown kind");
  }
}

Hash AssemblyFingerprint::compute_method_checksum(Token method) {
  Hash& checksum = m_method_checksums.at(method.get_row());
  if (checksum == 0) {
    const std::optional<assembly::MethodBody> body = read_body(m_image, method);
    checksum = Hasher()
                   .add(m_declarations.hash_method(method, Annotations::ignored))
                   .add(body ? hash_method_body(m_tokens, *body) : 0)
                   .finish();
  }
  return checksum;
}

const std::optional<TypeInitializer>& AssemblyFingerprint::get_type_initializer(Token type) {
  if (!m_type_initializers.contains(type)) {
    m_type_initializers.emplace(type, split_type_initializer(m_image, m_tokens, type));
  }
  return m_type_initializers.at(type);
}

Hash AssemblyFingerprint::compute_impure_checksum(Token method) {
  const std::optional<TypeInitializer>& initializer =
      get_type_initializer(get_declaring_type(get_metadata(), method));
  return initializer ? Hasher()
                           .add(m_declarations.hash_method(method, Annotations::ignored))
                           .add(initializer->impure_hash)
                           .finish()
                     : compute_method_checksum(method);
}

Hash AssemblyFingerprint::compute_statics_checksum(Token type, const StaticsDetail& detail) {
  if (detail.field_name.empty()) {
    return m_declarations.hash_statics(type);
  }
  const std::optional<TypeInitializer>& initializer = get_type_initializer(type);
  // The result is never k_absent: the field may still have an initializer that is not pure.
  return initializer && initializer->pure_hashes.contains(detail.field_name)
             ? initializer->pure_hashes.at(detail.field_name)
             : 1;
}

Dependency AssemblyFingerprint::make_blocks_dependency(std::string path, Token method, Bytes hit_flags) {
  const assembly::MethodBody body = read_body(m_image, method).value_or(assembly::MethodBody());
  const BlockTraversal traversal = traverse_hit_blocks(m_tokens, get_metadata(), body, hit_flags);
  return {DependencyKind::blocks,
          std::move(path),
          m_tokens.get_method_key(method),
          format_name(method),
          BlocksDetail{compute_method_checksum(method), traversal.edge_bits}.encode(),
          compute_traversal_checksum(method, body, traversal.hash)};
}

Hash AssemblyFingerprint::compute_traversal_checksum(Token method, const assembly::MethodBody& body,
                                                     Hash traversal) {
  if (!m_required_assembly_hashes.contains(method)) {
    m_required_assembly_hashes.emplace(method, hash_required_assemblies(m_tokens, get_metadata(), body));
  }
  return Hasher()
      .add(m_declarations.hash_method(method, Annotations::ignored))
      .add(traversal + m_required_assembly_hashes[method])
      .finish();
}

Hash AssemblyFingerprint::compute_blocks_checksum(Token method, const Dependency& dependency) {
  const BlocksDetail detail = BlocksDetail::decode(dependency.detail);
  if (detail.method_checksum == compute_method_checksum(method)) {
    return dependency.checksum;
  }
  const std::optional<assembly::MethodBody> body = read_body(m_image, method);
  return body ? compute_traversal_checksum(
                    method, *body, traverse_recorded_edges(m_tokens, get_metadata(), *body, detail.edge_bits))
              : 0;
}

Hash AssemblyFingerprint::compute_type_checksum(Token type, const Dependency& dependency) {
  if (dependency.kind == DependencyKind::members) {
    return m_declarations.hash_members(type, MembersDetail::decode(dependency.detail));
  }
  if (dependency.kind == DependencyKind::dispatch) {
    return m_declarations.hash_virtual_methods(type, DispatchDetail::decode(dependency.detail).method_name);
  }
  if (dependency.kind == DependencyKind::statics) {
    return compute_statics_checksum(type, StaticsDetail::decode(dependency.detail));
  }
  Hash& checksum = m_layout_checksums.at(type.get_row());
  return checksum != 0 ? checksum : checksum = m_declarations.hash_type_layout(type);
}

Hash AssemblyFingerprint::compute_assembly_checksum() {
  Hasher hasher;
  hasher.add(get_metadata().get_string(k_assembly, column::assembly_name))
      .add(get_metadata().get_string(k_assembly, column::assembly_culture))
      .add(get_metadata().get_number(k_assembly, column::assembly_flags))
      .add(get_metadata().get_blob(k_assembly, column::assembly_public_key))
      .add(m_attributes.hash_attributes(k_assembly, Annotations::ignored))
      .add(m_attributes.hash_attributes(Token(Table::module, 1), Annotations::ignored))
      .add(m_declarations.hash_type_layout(k_module_type))
      .add(m_tokens.hash_token(m_image.get_entry_point()));
  for (const Token row : get_metadata().get_rows(Table::exported_type)) {
    const Token target = get_metadata().get_token(row, column::exported_implementation);
    hasher.add(get_metadata().get_string(row, column::exported_namespace))
        .add(get_metadata().get_string(row, column::exported_name))
        .add(target.get_table() == Table::assembly_ref ? m_tokens.hash_token(target) : 0);
  }
  return hasher.finish();
}

Dependency AssemblyFingerprint::make_version_dependency(std::string path) {
  return {.kind = DependencyKind::version,
          .path = std::move(path),
          .detail = VersionDetail{compute_compiled_version_checksum()}.encode(),
          .checksum = compute_version_checksum()};
}

Hash AssemblyFingerprint::compute_version_checksum() {
  return m_declared_version
             ? Hasher().add(*m_declared_version).add(m_attributes.get_version_formats()).finish()
             : compute_compiled_version_checksum();
}

Hash AssemblyFingerprint::compute_compiled_version_checksum() {
  return Hasher()
      .add(get_metadata().get_number(k_assembly, column::assembly_major_minor))
      .add(get_metadata().get_number(k_assembly, column::assembly_build_revision))
      .add(m_attributes.hash_versions())
      .finish();
}

const std::vector<Token>& AssemblyFingerprint::get_hooks() {
  if (!m_hooks) {
    m_hooks = find_framework_hooks(m_frameworks, get_metadata());
  }
  return *m_hooks;
}

std::vector<Token> AssemblyFingerprint::find_derived_types(const std::set<Hash>& keys) {
  std::vector<Token> derived_types;
  for (const Token type : keys.empty() ? assembly::Rows() : get_metadata().get_rows(Table::type_def)) {
    if (has_matching_base_type(get_metadata(), type,
                               [&](Token base) { return keys.contains(m_tokens.get_type_key(base)); })) {
      derived_types.push_back(type);
    }
  }
  return derived_types;
}

Hash AssemblyFingerprint::compute_hooks_checksum(const std::set<Hash>& hook_types) {
  Hasher hasher;
  for (const Token hook : get_hooks()) {
    if (hook.get_table() == Table::method_def) {
      hasher.add(m_declarations.hash_method(hook, Annotations::ignored));
      hasher.add(m_declarations.hash_type_layout(get_declaring_type(get_metadata(), hook)));
    }
  }
  for (const Token type : find_derived_types(hook_types)) {
    hasher.add(m_tokens.get_type_key(type)).add(m_declarations.hash_type_layout(type));
  }
  return hasher.finish();
}

Hash AssemblyFingerprint::compute_type_list_checksum(bool is_exported_only) {
  Hasher hasher;
  // A scan returns closures too. Their number changes with any edit, so only their categories count: a scan
  // that handles one closure in a namespace handles two.
  std::set<Hash> categories;
  for (const Token type : get_metadata().get_rows(Table::type_def)) {
    const std::vector<Token> nesting = get_nesting(get_metadata(), type);
    if (is_exported_only &&
        !std::ranges::all_of(nesting, [&](Token level) { return is_public(get_metadata(), level); })) {
      continue;
    }
    if (!m_tokens.is_generated(type)) {
      hasher.add(m_tokens.get_type_key(type));
      continue;
    }
    Hasher category;
    category.add(get_namespace(get_metadata(), nesting.back()))
        .add(get_metadata().get_number(type, column::type_flags));
    for (const Token parent : get_base_types(get_metadata(), type)) {
      category.add(m_tokens.hash_token(get_generic_definition(get_metadata(), parent)));
    }
    categories.insert(category.finish());
  }
  for (const Hash category : categories) {
    hasher.add(category);
  }
  return hasher.finish();
}

std::vector<Token> AssemblyFingerprint::find_types_by_name(std::string_view name) {
  if (m_types_by_name.empty()) {
    for (const Token type : get_metadata().get_rows(Table::type_def)) {
      if (!get_enclosing_type(get_metadata(), type)) {
        m_types_by_name.emplace(to_lower(get_full_name(get_metadata(), type)), type);
      }
    }
  }
  std::vector<Token> types;
  for (auto [match, end] = m_types_by_name.equal_range(to_lower(name)); match != end; ++match) {
    types.push_back(match->second);
  }
  return types;
}

Hash AssemblyFingerprint::compute_resources_checksum(const Dependency& dependency) {
  Hash hash = 0;
  for (const Token row : get_metadata().get_rows(Table::manifest_resource)) {
    const std::string_view name = get_metadata().get_string(row, column::resource_name);
    if (dependency.kind == DependencyKind::resources) {
      hash = Hasher().add(hash).add(name).finish();
    } else if (name == dependency.name || dependency.kind == DependencyKind::content) {
      hash += Hasher()
                  .add(name)
                  .add(get_metadata().get_number(row, column::resource_flags))
                  .add(hash_bytes(m_image.get_resource(row)))
                  .finish();
    }
  }
  return hash;
}

Hash AssemblyFingerprint::compute_references_checksum() {
  Hash sum = 1;
  for (const Token row : get_metadata().get_rows(Table::assembly_ref)) {
    sum += m_tokens.hash_token(row);
  }
  return sum;
}

Hash AssemblyFingerprint::compute_content_checksum() {
  Hasher hasher;
  hasher.add(compute_assembly_checksum())
      .add(m_attributes.hash_description(""))
      .add(compute_version_checksum())
      .add(compute_references_checksum())
      .add(compute_resources_checksum({.kind = DependencyKind::content}));
  for (const Token type : get_metadata().get_rows(Table::type_def)) {
    hasher.add(m_tokens.get_type_key(type))
        .add(m_declarations.hash_type_layout(type))
        .add(m_declarations.hash_virtual_methods(type, ""));
    for (const MemberKind kind : {MemberKind::fields, MemberKind::properties, MemberKind::events}) {
      hasher.add(m_declarations.hash_members(type, {.list = {kind, true}}));
    }
    for (const Token method : get_metadata().get_list(type, column::type_methods)) {
      hasher.add(compute_method_checksum(method))
          .add(m_declarations.hash_method(method, Annotations::counted));
    }
  }
  return hasher.finish();
}

} // namespace td::fingerprint
