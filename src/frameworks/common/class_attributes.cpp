#include "class_attributes.hpp"

#include "td/assembly/structure.hpp"

#include <algorithm>
#include <charconv>

namespace td::frameworks {

namespace {

// The value of an attribute starts with a 16-bit prolog, and has a 16-bit count after its constructor
// arguments (ECMA-335 II.23.3).
constexpr std::size_t k_prolog_size = 2;

// Returns the bytes that follow the name of the named argument `name`.
std::optional<assembly::Cursor> find_named_value(const Attribute* attribute, std::string_view name) {
  const std::string encoded = static_cast<char>(name.size()) + std::string(name);
  const std::size_t offset = attribute == nullptr ? std::string_view::npos : attribute->value.rfind(encoded);
  return offset == std::string_view::npos
             ? std::nullopt
             : std::optional(assembly::Cursor(attribute->value.substr(offset + encoded.size())));
}

} // namespace

AttributeReader::Assembly::Assembly(const fs::path& path) : file(path), image(file.get_bytes()) {
  for (const assembly::Token type : image.get_metadata().get_rows(assembly::Table::type_def)) {
    types.emplace(get_full_name(image.get_metadata(), type), type);
  }
}

AttributeReader::AttributeReader(const fs::path& test_assembly)
    : m_directory(test_assembly.parent_path()), m_tests(test_assembly) {}

const AttributeReader::Assembly* AttributeReader::load_assembly(std::string_view name) {
  const fs::path path = m_directory / (std::string(name) + ".dll");
  return fs::is_regular_file(path) ? &m_references.try_emplace(path, path).first->second : nullptr;
}

Attributes AttributeReader::read_assembly_attributes() const {
  return read_attributes(m_tests.image.get_metadata(), {assembly::Table::assembly, 1});
}

std::map<std::string, Attributes> AttributeReader::read_type_attributes() const {
  std::map<std::string, Attributes> attributes;
  for (const auto& [name, type] : m_tests.types) {
    attributes[name] = read_attributes(m_tests.image.get_metadata(), type);
  }
  return attributes;
}

ClassAttributes AttributeReader::read_class_attributes(const std::string& class_name) {
  constexpr int k_max_base_count = 100;
  ClassAttributes attributes;
  const Assembly* owner = &m_tests;
  std::string name = class_name;
  for (int depth = 0; depth < k_max_base_count && owner != nullptr && owner->types.contains(name); ++depth) {
    const assembly::Metadata& metadata = owner->image.get_metadata();
    const assembly::Token type = owner->types.at(name);
    std::ranges::move(read_attributes(metadata, type), std::back_inserter(attributes.of_types));
    for (const assembly::Token method : metadata.get_list(type, assembly::column::type_methods)) {
      std::ranges::move(read_attributes(metadata, method), std::back_inserter(attributes.of_methods));
    }
    const assembly::Token extended = metadata.get_token(type, assembly::column::type_extends);
    const assembly::Token base = extended ? get_generic_definition(metadata, extended) : assembly::Token();
    name = base ? get_full_name(metadata, base) : "";
    if (!base || is_platform_type(name)) {
      return attributes;
    }
    if (base.get_table() == assembly::Table::type_ref) {
      const assembly::Token scope =
          metadata.get_token(get_nesting(metadata, base).back(), assembly::column::type_ref_scope);
      owner = scope.get_table() == assembly::Table::assembly_ref
                  ? load_assembly(metadata.get_string(scope, assembly::column::assembly_ref_name))
                  : nullptr;
    }
  }
  attributes.is_complete = false;
  return attributes;
}

const Attribute* find_attribute(const Attributes& attributes, std::string_view type) {
  const auto found = std::ranges::find_if(attributes, [&](const Attribute& attribute) {
    return std::string_view(attribute.type).substr(0, attribute.type.find('`')) == type;
  });
  return found == attributes.end() ? nullptr : &*found;
}

std::optional<std::int32_t> read_integer_argument(const Attribute& attribute) {
  constexpr std::size_t k_min_size = k_prolog_size + sizeof(std::int32_t) + sizeof(std::uint16_t);
  // Without an argument, the count of named arguments is followed by the tag of a field or property.
  if (attribute.value.size() < k_min_size || attribute.value[4] == '\x53' || attribute.value[4] == '\x54') {
    return std::nullopt;
  }
  return static_cast<std::int32_t>(assembly::Cursor(attribute.value, k_prolog_size).read_u32());
}

std::optional<std::string> read_string_argument(const Attribute& attribute) {
  assembly::Cursor cursor(attribute.value, k_prolog_size);
  const assembly::Bytes rest = cursor.get_remaining();
  // A count of named arguments has a second byte of zero, and 0xFF is a null string.
  if (rest.size() < 2 || rest[1] == '\0' || rest[0] == '\xFF') {
    return std::nullopt;
  }
  return std::string(cursor.read_blob());
}

std::optional<std::int32_t> read_named_integer(const Attribute* attribute, std::string_view name) {
  std::optional<assembly::Cursor> value = find_named_value(attribute, name);
  return value ? std::optional(static_cast<std::int32_t>(value->read_u32())) : std::nullopt;
}

bool is_named_flag_set(const Attribute* attribute, std::string_view name) {
  std::optional<assembly::Cursor> value = find_named_value(attribute, name);
  return value && value->read_u8() != 0;
}

std::optional<std::int32_t> parse_integer(std::string_view text) {
  std::int32_t value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()
             ? std::optional(value)
             : std::nullopt;
}

} // namespace td::frameworks
