#include "td/fingerprint/token_hasher.hpp"

#include "generated_names.hpp"
#include "td/base/text.hpp"

#include <utility>

namespace td::fingerprint {

namespace {

// Returns the element for `token` in `cells`, which is indexed by table and row.
template <typename Cells>
decltype(auto) get_cell(Cells& cells, const Metadata& metadata, Token token) {
  const std::uint32_t rows = metadata.get_rows(token.get_table()).count;
  if (static_cast<std::size_t>(token.get_table()) >= cells.size() || token.get_row() > rows) {
    assembly::throw_malformed("a token names no row");
  }
  auto& table = cells[static_cast<std::size_t>(token.get_table())];
  table.resize(rows + 1);
  return table[token.get_row()];
}

Hash compute_nested_key(std::string_view name, Hash enclosing) {
  return Hasher().add(name).add(enclosing).finish();
}

// Returns the initial bytes of `field` if it is a static array or another field with an RVA.
Bytes read_initial_data(const assembly::Image& image, Token field) {
  const Metadata& metadata = image.get_metadata();
  const assembly::Rows rows = metadata.find_rows(column::field_rva_field, field);
  if (rows.empty()) {
    return {};
  }
  const assembly::Signature type =
      assembly::read_signature(metadata.get_blob(field, column::field_signature));
  constexpr std::array<std::uint8_t, 14> k_primitive_sizes{0, 0, 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  const auto element = static_cast<std::uint8_t>(type.skeleton.back());
  std::uint32_t size = element < k_primitive_sizes.size() ? k_primitive_sizes[element] : 8;
  if (!type.types.empty() && type.types.back().get_table() == Table::type_def) {
    for (const Token layout : metadata.find_rows(column::class_layout_parent, type.types.back())) {
      size = metadata.get_number(layout, column::class_layout_size);
    }
  }
  return image.get_bytes_at(metadata.get_number(rows.first, column::field_rva_address)).substr(0, size);
}

constexpr std::size_t k_source_checksum_size = 64 * sizeof(char16_t);

// Razor identifies each use of a tag helper by the SHA-256 of the source file and by its offset in the
// generated code. That offset depends on the length of the checkout's path, which #line directives contain.
bool is_tag_helper_id(const Metadata& metadata, Token literal, Token user) {
  const Bytes text = metadata.get_user_string(literal);
  constexpr std::size_t k_max_offset_size = 9 * sizeof(char16_t);
  if (text.size() <= k_source_checksum_size || text.size() > k_source_checksum_size + k_max_offset_size) {
    return false;
  }
  for (std::size_t index = 0; index + 1 < text.size(); index += sizeof(char16_t)) {
    const std::string_view digits = index < k_source_checksum_size ? "0123456789abcdef" : "0123456789";
    if (text[index + 1] != 0 || digits.find(text[index]) == std::string_view::npos) {
      return false;
    }
  }
  for (const Token field : metadata.get_list(get_nesting(metadata, get_declaring_type(metadata, user)).back(),
                                             column::type_fields)) {
    if (get_member_name(metadata, field) == "__tagHelperExecutionContext") {
      return true;
    }
  }
  return false;
}

} // namespace

TokenHasher::TokenHasher(const assembly::Image& image, const Checkout& checkout)
    : m_image(image), m_metadata(image.get_metadata()), m_root(checkout.root.u16string()),
      m_origins(m_metadata.get_rows(Table::type_def).count + 1), m_owner_methods(m_origins.size()),
      m_type_keys(m_origins.size()), m_method_keys(m_metadata.get_rows(Table::method_def).count + 1) {
  m_definitions.reserve(m_type_keys.size() + m_method_keys.size());
  for (const Token type : m_metadata.get_rows(Table::type_def)) {
    m_origins[type.get_row()] = classify_type(type);
  }
  std::vector<Token> keyed_methods;
  for (const Token type : m_metadata.get_rows(Table::type_def)) {
    if (m_origins[type.get_row()] != TypeOrigin::numbered) {
      assign_method_keys(type, keyed_methods);
    }
  }
  assign_keys_by_first_use(keyed_methods);
  // A definition that no code uses is keyed by its compiler-generated name.
  for (const Token type : m_metadata.get_rows(Table::type_def)) {
    const Hash key = get_type_key(type);
    for (const Token method : m_metadata.get_list(type, column::type_methods)) {
      if (m_method_keys[method.get_row()] == 0) {
        set_key(method, Hasher().add(key).add(get_member_name(m_metadata, method)).finish());
      }
    }
  }
}

TokenHasher::TypeOrigin TokenHasher::classify_type(Token type) const {
  TypeOrigin origin = TypeOrigin::user;
  for (const Token level : get_nesting(m_metadata, type)) {
    // F# allows any name for a user-defined type, but its generated types are never public.
    const std::string_view name = get_type_name(m_metadata, level);
    if (generated::is_type(name) && (name.starts_with('<') || !is_public(m_metadata, level))) {
      origin =
          std::max(origin, generated::is_numbered_type(name) ? TypeOrigin::numbered : TypeOrigin::shared);
    }
  }
  return origin;
}

bool TokenHasher::is_numbered(Token member) const {
  const bool is_field = member.get_table() == Table::field;
  const std::string_view name = get_member_name(m_metadata, member);
  if (is_field) {
    return generated::is_numbered_field(name);
  }
  return generated::is_numbered_method(name) &&
         (m_metadata.get_number(member, column::method_flags) & flag::member_access) != flag::member_public;
}

std::string TokenHasher::get_stable_name(Token type) const {
  const std::string_view name = get_type_name(m_metadata, type);
  if (type.get_table() != Table::type_def || !generated::is_anonymous_type(name)) {
    return generated::remove_file_hash(name);
  }
  std::string members = generated::remove_digits(name);
  for (const Token field : m_metadata.get_list(type, column::type_fields)) {
    members.append(" ").append(get_member_name(m_metadata, field));
  }
  return members;
}

Hash TokenHasher::get_type_key(std::string_view full_name) {
  Hash key = 0;
  std::string level;
  for (std::size_t index = 0; index < full_name.size(); ++index) {
    if (full_name[index] == '+') {
      key = compute_nested_key(std::exchange(level, {}), key);
    } else {
      index += full_name[index] == '\\' && index + 1 < full_name.size() ? 1 : 0; // F# names need escapes.
      level += full_name[index];
    }
  }
  return compute_nested_key(level, key);
}

Hash TokenHasher::get_type_key(Token type) {
  const bool is_definition = type.get_table() == Table::type_def;
  if (is_definition && type.get_row() < m_type_keys.size() && m_type_keys[type.get_row()] != 0) {
    return m_type_keys[type.get_row()];
  }
  const std::vector<Token> nesting = get_nesting(m_metadata, type);
  const std::string type_namespace(get_namespace(m_metadata, type));
  const Hash key =
      compute_nested_key((type_namespace.empty() ? "" : type_namespace + ".") + get_stable_name(type),
                         nesting.size() > 1 ? get_type_key(nesting[1]) : 0);
  if (!is_definition) {
    return key;
  }
  set_key(type, key);
  return m_type_keys[type.get_row()];
}

void TokenHasher::set_key(Token definition, Hash key) {
  // Definitions with equal keys, such as file-local types from two files of one name, are distinguished by
  // their order.
  while (!m_definitions.emplace(key, definition).second) {
    key = Hasher().add(key).finish();
  }
  (definition.get_table() == Table::type_def ? m_type_keys : m_method_keys)[definition.get_row()] = key;
}

Token TokenHasher::find_type(Hash key) const {
  const auto found = m_definitions.find(key);
  return found != m_definitions.end() && found->second.get_table() == Table::type_def ? found->second
                                                                                      : Token();
}

Token TokenHasher::find_method(Hash key) const {
  const auto found = m_definitions.find(key);
  return found != m_definitions.end() && found->second.get_table() == Table::method_def ? found->second
                                                                                        : Token();
}

void TokenHasher::assign_method_keys(Token type, std::vector<Token>& keyed_methods) {
  const Hash key = get_type_key(type);
  for (const Token method : m_metadata.get_list(type, column::type_methods)) {
    if (!is_numbered(method)) {
      // The signatures of a closure may contain other closures, which have no keys yet.
      const Hash signature = m_origins[type.get_row()] == TypeOrigin::numbered
                                 ? 0
                                 : hash_signature(m_metadata.get_blob(method, column::method_signature));
      set_key(method, Hasher().add(key).add(get_member_name(m_metadata, method)).add(signature).finish());
      keyed_methods.push_back(method);
    }
  }
}

void TokenHasher::assign_keys_by_first_use(std::vector<Token>& methods) {
  // `methods` grows as lambdas and closures get their keys.
  for (std::size_t index = 0; index < methods.size(); ++index) {
    const Token user = methods[index];
    std::map<Hash, Hash> counts;
    if (const std::optional<assembly::MethodBody> body = read_body(m_image, user)) {
      for (assembly::Cursor code(body->code); !code.is_at_end();) {
        const Token token = assembly::read_instruction(code).token;
        assign_key_if_numbered(token, user, counts, methods);
        if (token.get_table() == Table::user_string && is_tag_helper_id(m_metadata, token, user)) {
          m_tag_helper_ids.insert(token);
        }
      }
      assign_key_if_numbered(body->locals, user, counts, methods);
    }
  }
}

void TokenHasher::assign_key_if_numbered(Token token, Token user, std::map<Hash, Hash>& counts,
                                         std::vector<Token>& keyed_methods) {
  if (!token || token.get_table() == Table::user_string || get_cell(m_visited, m_metadata, token)) {
    return;
  }
  get_cell(m_visited, m_metadata, token) = true;
  const auto make_next_key = [&](Hash category) {
    return Hasher().add(get_method_key(user)).add(category).add(++counts[category]).finish();
  };
  for_each_type(m_metadata, token, [&](Token type) {
    if (type.get_table() == Table::type_def && type.get_row() < m_origins.size() &&
        m_origins[type.get_row()] == TypeOrigin::numbered && m_type_keys[type.get_row()] == 0) {
      set_key(type, make_next_key(hash_type_category(type)));
      m_owner_methods[type.get_row()] = user;
      assign_method_keys(type, keyed_methods);
    }
  });
  const Token method = resolve_numbered_member(get_method_definition(m_metadata, token));
  if (method.get_table() == Table::method_def && m_method_keys[method.get_row()] == 0) {
    set_key(method, make_next_key(hash_method_category(method)));
    keyed_methods.push_back(method);
  }
}

// Only the first variable of a closure counts, because an edit later in the method may capture more.
Hash TokenHasher::hash_type_category(Token type) const {
  const std::string_view name = get_type_name(m_metadata, type);
  const assembly::Rows fields = m_metadata.get_list(type, column::type_fields);
  const bool has_variable = generated::is_closure(name) && !fields.empty();
  return Hasher()
      .add(generated::remove_digits(name))
      .add(has_variable ? generated::remove_trailing_digits(get_member_name(m_metadata, fields.first)) : "")
      .finish();
}

// The IL of `method` is excluded: an edit of a lambda must not change the method that only creates its
// delegate.
Hash TokenHasher::hash_method_category(Token method) {
  Hasher hasher;
  hasher.add(get_type_key(get_declaring_type(m_metadata, method)))
      .add(generated::remove_digits(get_member_name(m_metadata, method)))
      .add(hash_signature(m_metadata.get_blob(method, column::method_signature)));
  for (const Token parameter : m_metadata.get_list(method, column::method_params)) {
    hasher.add(m_metadata.get_string(parameter, column::param_name));
  }
  return hasher.finish();
}

Token TokenHasher::resolve_numbered_member(Token member) const {
  if (member.get_table() != Table::member_ref) {
    return member;
  }
  const std::string_view name = get_member_name(m_metadata, member);
  const bool is_field = m_metadata.get_blob(member, column::member_ref_signature).starts_with('\x06');
  const bool is_hoisted = is_field && generated::is_hoisted_field(name);
  if (is_field ? is_hoisted || generated::is_numbered_field(name) : generated::is_numbered_method(name)) {
    if (const Token type = get_declaring_type(m_metadata, member); type.get_table() == Table::type_def) {
      for (const Token row :
           m_metadata.get_list(type, is_field ? column::type_fields : column::type_methods)) {
        if (get_member_name(m_metadata, row) == name && (is_hoisted || is_numbered(row))) {
          return row;
        }
      }
    }
  }
  return member;
}

Hash TokenHasher::hash_token(Token token) {
  if (!token) {
    return 0;
  }
  if (token.get_table() == Table::user_string) {
    return hash_user_string(token);
  }
  if (get_cell(m_token_hashes, m_metadata, token) == 0) {
    const Hash hash = compute_token_hash(token);
    get_cell(m_token_hashes, m_metadata, token) = hash;
  }
  return get_cell(m_token_hashes, m_metadata, token);
}

Hash TokenHasher::hash_token(const assembly::Signature& signature) {
  Hasher hasher;
  hasher.add(signature.skeleton);
  for (const Token type : signature.types) {
    if (type.get_table() == Table::type_spec) {
      assembly::throw_malformed("a signature contains a TypeSpec");
    }
    hasher.add(hash_token(type));
  }
  return hasher.finish();
}

Hash TokenHasher::compute_token_hash(Token token) {
  Hasher hasher;
  switch (token.get_table()) {
  case Table::type_def:
    return get_type_key(token);
  case Table::method_def:
    return get_method_key(token);
  case Table::field:
    return hash_field(token);
  case Table::type_spec:
    return hash_token(assembly::read_type_signature(m_metadata.get_blob(token, column::type_spec_signature)));
  case Table::stand_alone_sig:
    return hash_signature(m_metadata.get_blob(token, column::stand_alone_signature));
  case Table::type_ref:
    hasher.add(get_type_key(token))
        .add(hash_token(m_metadata.get_token(get_nesting(m_metadata, token).back(), column::type_ref_scope)));
    break;
  case Table::assembly_ref: // Omits the version: the loaded assembly is a separate dependency.
    hasher.add(m_metadata.get_string(token, column::assembly_ref_name));
    break;
  case Table::module_ref:
    hasher.add(m_metadata.get_string(token, column::module_ref_name));
    break;
  case Table::member_ref:
    hasher.add(hash_token(m_metadata.get_token(token, column::member_ref_class)));
    if (const Token definition = resolve_numbered_member(token); definition != token) {
      hasher.add(hash_token(definition));
    } else {
      hasher.add(get_member_name(m_metadata, token))
          .add(hash_signature(m_metadata.get_blob(token, column::member_ref_signature)));
    }
    break;
  case Table::method_spec:
    hasher.add(hash_token(get_method_definition(m_metadata, token)))
        .add(hash_signature(m_metadata.get_blob(token, column::method_spec_instantiation)));
    break;
  default:
    hasher.add(token.value);
  }
  return hasher.finish();
}

Hash TokenHasher::hash_field(Token field) {
  const Token type = get_declaring_type(m_metadata, field);
  const std::string_view name = get_member_name(m_metadata, field);
  const Bytes data = read_initial_data(m_image, field);
  Hasher hasher;
  hasher.add(get_type_key(type))
      .add(hash_signature(m_metadata.get_blob(field, column::field_signature)))
      .add(data);
  if (generated::is_hoisted_field(name)) {
    return hasher.add(generated::remove_trailing_digits(name))
        .add(count_preceding_similar_fields(field))
        .finish();
  }
  if (!is_numbered(field)) {
    return hasher.add(name).finish();
  }
  const std::string stem = generated::remove_digits(name);
  // It does not matter which field caches a delegate, but it matters which of two F# values of one name is
  // used.
  if (data.empty() && name.find('@') != std::string_view::npos) {
    for (Token earlier = m_metadata.get_list(type, column::type_fields).first; earlier < field;
         ++earlier.value) {
      if (generated::remove_digits(get_member_name(m_metadata, earlier)) == stem) {
        hasher.add(1);
      }
    }
  }
  return hasher.add(stem).finish();
}

// Returns the number of fields before `field` that differ from it only in their ordinal.
Hash TokenHasher::count_preceding_similar_fields(Token field) const {
  const std::string_view stem = generated::remove_trailing_digits(get_member_name(m_metadata, field));
  const Bytes signature = m_metadata.get_blob(field, column::field_signature);
  Hash similar_count = 0;
  for (Token earlier = m_metadata.get_list(get_declaring_type(m_metadata, field), column::type_fields).first;
       earlier < field; ++earlier.value) {
    if (m_metadata.get_blob(earlier, column::field_signature) == signature &&
        generated::remove_trailing_digits(get_member_name(m_metadata, earlier)) == stem) {
      ++similar_count;
    }
  }
  return similar_count;
}

Hash TokenHasher::hash_user_string(Token token) const {
  const Bytes text = m_metadata.get_user_string(token).substr(
      0, m_tag_helper_ids.contains(token) ? k_source_checksum_size : Bytes::npos);
  const Bytes root(reinterpret_cast<const char*>(m_root.data()), m_root.size() * 2);
  return text.find(root) == Bytes::npos ? hash_bytes(text) : hash_bytes(replace_all(text, root, "<root>"));
}

} // namespace td::fingerprint
