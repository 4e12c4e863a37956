#include "td/fingerprint/attribute_hasher.hpp"

#include "generated_names.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::fingerprint {

namespace {

constexpr Token k_assembly_row(Table::assembly, 1);

// Neither the runtime nor a test runner acts on these assembly attributes.
constexpr std::string_view k_description_attributes[] = {
    "AssemblyCompanyAttribute",     "AssemblyConfigurationAttribute", "AssemblyCopyrightAttribute",
    "AssemblyDescriptionAttribute", "AssemblyMetadataAttribute",      "AssemblyProductAttribute",
    "AssemblyTitleAttribute",       "AssemblyTrademarkAttribute",     "ExtensionAttribute",
    "RazorCompiledItemAttribute"};

// No event shows when the attributes of a type are read, so on a type only the compiler's annotations are
// omitted.
bool is_annotation(const Metadata& metadata, Token attribute, Token parent) {
  return get_attribute_name(metadata, attribute) == "NullableAttribute" ||
         ((parent.get_table() == Table::method_def || parent.get_table() == Table::param) &&
          get_namespace(metadata, get_attribute_type(metadata, attribute)) ==
              "System.Diagnostics.CodeAnalysis");
}

// Returns true if the value of the attribute `name` contains an ordinal, a source checksum or a tool version.
bool has_unstable_value(std::string_view name) {
  return name.ends_with("StateMachineAttribute") || name == "GeneratedCodeAttribute" ||
         name == "InterceptsLocationAttribute" || name == "RazorSourceChecksumAttribute";
}

// Reads a length-prefixed string if printable text of that length is at `cursor`. Otherwise leaves `cursor`
// unchanged.
std::optional<Bytes> read_printable_string(assembly::Cursor& cursor) {
  const Bytes rest = cursor.get_remaining();
  const auto first = static_cast<std::uint8_t>(rest[0]);
  const std::size_t header = first < 0x80 ? 1 : 2;
  if (first == 0 || first >= 0xC0 || rest.size() < header) {
    return std::nullopt;
  }
  const std::size_t length = assembly::Cursor(rest).read_compressed();
  const Bytes text = rest.substr(header, length);
  if (text.size() != length ||
      std::ranges::any_of(text, [](char byte) { return static_cast<std::uint8_t>(byte) < 0x20; })) {
    return std::nullopt;
  }
  return cursor.read_blob();
}

bool is_source_path(std::string_view text) {
  return text.starts_with('/') && (text.ends_with(".cs") || text.ends_with(".fs") || text.ends_with(".vb"));
}

} // namespace

Token get_attribute_type(const Metadata& metadata, Token attribute) {
  return get_declaring_type(metadata, metadata.get_token(attribute, column::attribute_constructor));
}

std::string_view get_attribute_name(const Metadata& metadata, Token attribute) {
  return get_type_name(metadata, get_attribute_type(metadata, attribute));
}

bool is_version_attribute(std::string_view attribute_name) {
  return attribute_name == "AssemblyInformationalVersionAttribute" ||
         attribute_name == "AssemblyFileVersionAttribute";
}

bool is_description_attribute(std::string_view attribute_name) {
  return std::ranges::count(k_description_attributes, attribute_name) > 0;
}

std::vector<ValuePart> split_attribute_value(Bytes value) {
  std::vector<ValuePart> parts;
  for (assembly::Cursor cursor(value); !cursor.is_at_end();) {
    if (const std::optional<Bytes> text = read_printable_string(cursor)) {
      parts.push_back({*text, true});
    } else if (const Bytes byte = cursor.read_bytes(1); !parts.empty() && !parts.back().is_text) {
      parts.back().bytes = {parts.back().bytes.data(), parts.back().bytes.size() + 1};
    } else {
      parts.push_back({byte, false});
    }
  }
  return parts;
}

AttributeHasher::AttributeHasher(const Metadata& metadata, TokenHasher& tokens, const Checkout& checkout)
    : m_metadata(metadata), m_tokens(tokens), m_checkout(checkout) {
  for (const Token row : metadata.get_rows(Table::assembly_ref)) {
    const std::uint32_t high = metadata.get_number(row, column::assembly_ref_major_minor);
    const std::uint32_t low = metadata.get_number(row, column::assembly_ref_build_revision);
    m_versioned_references.push_back(fmt::format("{}, Version={}.{}.{}.{},",
                                                 metadata.get_string(row, column::assembly_ref_name),
                                                 high & 0xFFFF, high >> 16, low & 0xFFFF, low >> 16));
  }
}

Hash AttributeHasher::hash_attributes(Token parent, Annotations annotations) {
  Hash hash = 0;
  for (const Token attribute : m_metadata.find_rows(column::attribute_parent, parent)) {
    const std::string_view name = get_attribute_name(m_metadata, attribute);
    // A nullable context is hashed where it takes effect, whichever type or method it is applied to.
    const bool is_ignored =
        name == "NullableContextAttribute" || is_version_attribute(name) ||
        (parent == k_assembly_row && is_description_attribute(name)) ||
        (annotations == Annotations::ignored && is_annotation(m_metadata, attribute, parent));
    if (!is_ignored) {
      hash = Hasher().add(hash).add(hash_attribute(attribute)).finish();
    }
  }
  return hash;
}

Hash AttributeHasher::hash_versions() {
  return hash_assembly_attributes(is_version_attribute);
}

std::string AttributeHasher::get_version_formats() const {
  std::string format;
  for (const Token attribute : m_metadata.find_rows(column::attribute_parent, k_assembly_row)) {
    const std::string_view name = get_attribute_name(m_metadata, attribute);
    const Bytes value = m_metadata.get_blob(attribute, column::attribute_value);
    if (!is_version_attribute(name) ||
        assembly::slice_bytes(value, 2).starts_with('\xFF')) { // 0xFF encodes a null string.
      continue;
    }
    format += std::string(name) + get_version_format(assembly::Cursor(value, 2).read_blob());
  }
  return format;
}

Hash AttributeHasher::hash_description(std::string_view expected_name) {
  return hash_assembly_attributes([&](std::string_view name) {
    return expected_name.empty() ? is_description_attribute(name) : name == expected_name;
  });
}

Hash AttributeHasher::hash_assembly_attributes(
    const std::function<bool(std::string_view)>& is_name_included) {
  Hasher hasher;
  for (const Token attribute : m_metadata.find_rows(column::attribute_parent, k_assembly_row)) {
    if (is_name_included(get_attribute_name(m_metadata, attribute))) {
      hasher.add(hash_attribute(attribute));
    }
  }
  return hasher.finish();
}

Hash AttributeHasher::hash_attribute(Token attribute) {
  Hasher hasher;
  hasher.add(m_tokens.hash_token(m_metadata.get_token(attribute, column::attribute_constructor)));
  if (has_unstable_value(get_attribute_name(m_metadata, attribute))) {
    return hasher.finish();
  }
  const bool is_on_assembly = m_metadata.get_token(attribute, column::attribute_parent) == k_assembly_row;
  const Bytes value = m_metadata.get_blob(attribute, column::attribute_value);
  if (is_on_assembly && get_attribute_name(m_metadata, attribute) == "AssemblyMetadataAttribute" &&
      !m_checkout.stamps.empty()) {
    const std::string key(assembly::Cursor(value, 2).read_blob());
    const auto stamp = m_checkout.stamps.find(
        {std::string(m_metadata.get_string(k_assembly_row, column::assembly_name)), key});
    if (stamp != m_checkout.stamps.end()) {
      return hasher.add(key).add(stamp->second).finish();
    }
  }
  for (const ValuePart& part : split_attribute_value(value)) {
    if (!part.is_text) {
      hasher.add(0).add(part.bytes);
    } else if (is_source_path(part.bytes) && has_caller_position(attribute)) {
      // The path and the line end the fixed arguments. The named ones follow.
      const auto end = static_cast<std::size_t>(part.bytes.data() - value.data()) + part.bytes.size() + 4;
      return hasher.add(value.substr(std::min(end, value.size()))).finish();
    } else {
      hasher.add(1).add(normalize_text(part.bytes, is_on_assembly));
    }
  }
  return hasher.finish();
}

// Returns true if the last two arguments of `attribute` are the caller's file and line, as in test
// attributes.
bool AttributeHasher::has_caller_position(Token attribute) const {
  const Token constructor = m_metadata.get_token(attribute, column::attribute_constructor);
  const Bytes signature = m_metadata.get_blob(constructor, constructor.get_table() == Table::member_ref
                                                               ? column::member_ref_signature
                                                               : column::method_signature);
  const Token type = get_attribute_type(m_metadata, attribute);

  return signature.ends_with(std::string{assembly::element::string, assembly::element::int32}) &&
         (is_in_any_framework(m_checkout.framework_traits, &FrameworkTraits::position_attribute_suffixes,
                              has_any_suffix, get_type_name(m_metadata, type)) ||
          is_in_any_framework(m_checkout.framework_traits, &FrameworkTraits::position_attribute_namespaces,
                              contains_name, get_namespace(m_metadata, type)));
}

std::string AttributeHasher::normalize_text(std::string_view text, bool is_on_assembly) const {
  std::string normalized = generated::remove_file_hash(text);
  const auto replace_text = [&](std::string_view from, std::string_view to) {
    if (!from.empty() && normalized.find(from) != std::string::npos) {
      normalized = replace_all(normalized, from, to);
    }
  };
  replace_text(m_checkout.root.native(), "<root>");
  if (is_on_assembly) {
    replace_text(m_checkout.head, "<commit>");
  }
  if (text.find(", Version=") != std::string_view::npos) {
    for (const std::string& reference : m_versioned_references) {
      replace_text(reference, std::string_view(reference).substr(0, reference.find('=')));
    }
  }
  return normalized;
}

} // namespace td::fingerprint
