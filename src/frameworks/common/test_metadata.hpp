#pragma once

// Metadata queries for what discovery does not report about test classes. They throw Error if the metadata is
// malformed.

#include "td/assembly/metadata.hpp"

#include <string>
#include <vector>

namespace td::frameworks {

struct Attribute {
  std::string type; // The CLR name.
  assembly::Bytes value;
};

std::vector<Attribute> read_attributes(const assembly::Metadata& metadata, assembly::Token owner);

// Returns true if the CLR name `type` is in a namespace of the runtime or of a compiler.
bool is_platform_type(std::string_view type);

// Returns true if no value of the types in the field or method `signature` can be, or contain, an instance of
// a class or struct from outside the runtime.
bool has_only_builtin_types(const assembly::Metadata& metadata, assembly::Bytes signature);

struct TypeHierarchy {
  std::vector<assembly::Token> types; // A type and those of its base types that the assembly defines.
  bool has_external_base = false;     // It can inherit tests and attributes from another assembly.
};

TypeHierarchy read_hierarchy(const assembly::Metadata& metadata, assembly::Token type);

} // namespace td::frameworks
