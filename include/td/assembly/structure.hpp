#pragma once

#include "td/assembly/il.hpp"
#include "td/assembly/image.hpp"

#include <functional>
#include <optional>

// Metadata queries that require more than one table lookup.
namespace td::assembly {

// In this group of functions, `type` is a TypeDef or a TypeRef.
std::string_view get_type_name(const Metadata& metadata, Token type);
std::string_view get_namespace(const Metadata& metadata, Token type);
// Returns the type in which `type` is nested, or a nil token.
Token get_enclosing_type(const Metadata& metadata, Token type);
// Returns `type` followed by its enclosing types, innermost first.
std::vector<Token> get_nesting(const Metadata& metadata, Token type);
// Returns the CLR name of `type`, such as "Shop.Outer+Inner".
std::string get_full_name(const Metadata& metadata, Token type);

// Returns the TypeDef or TypeRef of `type`, which may be a generic instance. Returns a nil token for any
// other TypeSpec, such as an array.
Token get_generic_definition(const Metadata& metadata, Token type);
// In these two functions, `member` is a Field, MethodDef, MemberRef or MethodSpec.
Token get_declaring_type(const Metadata& metadata, Token member);
std::string_view get_member_name(const Metadata& metadata, Token member);
// Returns the generic method that `member` instantiates if it is a MethodSpec, and `member` otherwise.
Token get_method_definition(const Metadata& metadata, Token member);

// Returns the name of the base type of `type`, such as "Object" or "Enum". Returns an empty string unless it
// is a TypeRef in the System namespace.
std::string_view get_system_base_name(const Metadata& metadata, Token type);
bool is_value_type(const Metadata& metadata, Token type);
bool is_public(const Metadata& metadata, Token type);
// Returns the direct base type and the interfaces of `type`. Generic instances remain TypeSpecs.
std::vector<Token> get_base_types(const Metadata& metadata, Token type);

// Returns the major version of the assembly.
std::uint32_t get_major_version(const Metadata& metadata);

// Returns the body of `method`, or nullopt if it has none.
std::optional<MethodBody> read_body(const Image& image, Token method);

// Calls `visit` for each TypeDef and TypeRef that `token` or its signature refers to.
void for_each_type(const Metadata& metadata, Token token, const std::function<void(Token)>& visit);

} // namespace td::assembly
