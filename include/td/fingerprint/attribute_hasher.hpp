#pragma once

#include "td/fingerprint/token_hasher.hpp"

namespace td::fingerprint {

// Annotations for compilers and analyzers count only where reflection may have read them. Adding a member can
// move the nullability attributes throughout its type, and annotating a parameter does not affect execution.
enum class Annotations : std::uint8_t { ignored, counted };

// Returns the type of the CustomAttribute row `attribute`.
Token get_attribute_type(const Metadata& metadata, Token attribute);
std::string_view get_attribute_name(const Metadata& metadata, Token attribute);
bool is_version_attribute(std::string_view attribute_name);
// Returns true if `attribute_name` only describes an assembly, so that it affects only code that queries it.
bool is_description_attribute(std::string_view attribute_name);

// An attribute value cannot be decoded without the sizes of enums in other assemblies. It is therefore split
// into probable strings and the bytes between them, which suffices to normalize it and to find the types that
// it names.
struct ValuePart {
  Bytes bytes;
  bool is_text;
};
std::vector<ValuePart> split_attribute_value(Bytes value);

// Hashes custom attributes, without the checkout paths and source positions that they capture.
class AttributeHasher {
public:
  AttributeHasher(const Metadata& metadata, TokenHasher& tokens, const Checkout& checkout);

  // Returns the hash of the attributes of `parent` in order, or 0 if it has none. The version and description
  // attributes of an assembly are omitted.
  Hash hash_attributes(Token parent, Annotations annotations);
  Hash hash_versions();
  std::string get_version_formats() const;
  // Returns the hash of the assembly attributes named `expected_name`, or of all description attributes if it
  // is empty.
  Hash hash_description(std::string_view expected_name);

private:
  Hash hash_assembly_attributes(const std::function<bool(std::string_view)>& is_name_included);
  Hash hash_attribute(Token attribute);
  bool has_caller_position(Token attribute) const;
  std::string normalize_text(std::string_view text, bool is_on_assembly) const;

  const Metadata& m_metadata;
  TokenHasher& m_tokens;
  const Checkout& m_checkout;
  // The name of each referenced assembly as typeof arguments format it: "Shop, Version=1.2.3.0".
  std::vector<std::string> m_versioned_references;
};

} // namespace td::fingerprint
