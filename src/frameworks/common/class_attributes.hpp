#pragma once

#include "td/assembly/image.hpp"
#include "td/base/files.hpp"
#include "test_metadata.hpp"

#include <map>
#include <optional>

namespace td::frameworks {

using Attributes = std::vector<Attribute>;

// The attributes of a class and of its base classes, the most derived first.
struct ClassAttributes {
  Attributes of_types;
  Attributes of_methods;
  bool is_complete = true; // False if the class or one of its base classes was not found.
};

// Reads the attributes of a test assembly and of its classes, whose base classes may be in the other
// assemblies of its directory. The results point into files that this object maps. Its functions throw Error
// if an assembly is unreadable or malformed.
class AttributeReader {
public:
  explicit AttributeReader(const fs::path& test_assembly);

  Attributes read_assembly_attributes() const;
  ClassAttributes read_class_attributes(const std::string& class_name);
  // Returns the attributes of the test assembly's types by the CLR name of the type.
  std::map<std::string, Attributes> read_type_attributes() const;

private:
  struct Assembly {
    explicit Assembly(const fs::path& path);

    MappedFile file;
    assembly::Image image;
    std::map<std::string, assembly::Token> types; // By CLR name.
  };

  // Returns null if the directory has no assembly of that name.
  const Assembly* load_assembly(std::string_view name);

  fs::path m_directory;
  Assembly m_tests;
  std::map<fs::path, Assembly> m_references;
};

// Returns the first of `attributes` whose type has the CLR name `type`, generic or not, or null.
const Attribute* find_attribute(const Attributes& attributes, std::string_view type);

// These return the first constructor argument of `attribute`, or std::nullopt if it has none. The caller must
// know its type: a 32-bit integer or enum, or else a string or System.Type.
std::optional<std::int32_t> read_integer_argument(const Attribute& attribute);
std::optional<std::string> read_string_argument(const Attribute& attribute);

// These return the value of the property `name` that `attribute` sets. `attribute` may be null.
std::optional<std::int32_t> read_named_integer(const Attribute* attribute, std::string_view name);
bool is_named_flag_set(const Attribute* attribute, std::string_view name);

// Returns the number at the start of `text`, or std::nullopt.
std::optional<std::int32_t> parse_integer(std::string_view text);

} // namespace td::frameworks
