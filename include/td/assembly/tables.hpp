#pragma once

// The metadata tables of ECMA-335 II.22 and of the Portable PDB format, under the standards' names.

#include <compare>
#include <cstdint>

namespace td::assembly {

enum class Table : std::uint8_t {
  module = 0x00,
  type_ref,
  type_def,
  field_ptr,
  field,
  method_ptr,
  method_def,
  param_ptr,
  param,
  interface_impl,
  member_ref,
  constant,
  custom_attribute,
  field_marshal,
  decl_security,
  class_layout,
  field_layout = 0x10,
  stand_alone_sig,
  event_map,
  event_ptr,
  event,
  property_map,
  property_ptr,
  property,
  method_semantics,
  method_impl,
  module_ref,
  type_spec,
  impl_map,
  field_rva,
  enc_log,
  enc_map,
  assembly = 0x20,
  assembly_processor,
  assembly_os,
  assembly_ref,
  assembly_ref_processor,
  assembly_ref_os,
  file,
  exported_type,
  manifest_resource,
  nested_class,
  generic_param,
  method_spec,
  generic_param_constraint,
  document = 0x30,
  method_debug_information,
  local_scope,
  local_variable,
  local_constant,
  import_scope,
  state_machine_method,
  custom_debug_information,
  unused = 0x3F,      // A coded index tag that refers to no table.
  user_string = 0x70, // Not a table: the "row" is an offset into the #US heap.
};

// Identifies a row of a table. Row numbers start at 1, and a token with row 0 is nil.
struct Token {
  std::uint32_t value = 0;

  constexpr Token() = default;
  constexpr explicit Token(std::uint32_t bits) : value(bits) {}
  constexpr Token(Table table, std::uint32_t row)
      : value(static_cast<std::uint32_t>(table) << 24 | (row & 0xFFFFFF)) {}

  constexpr Table get_table() const { return static_cast<Table>(value >> 24); }
  constexpr std::uint32_t get_row() const { return value & 0xFFFFFF; }
  constexpr explicit operator bool() const { return get_row() != 0; }
  constexpr bool operator==(const Token&) const = default;
  constexpr bool operator<(const Token& other) const { return value < other.value; }
};

struct Column {
  Table table;
  std::uint8_t index;
};

// The columns that td reads.
namespace column {
constexpr Column type_ref_scope{Table::type_ref, 0};
constexpr Column type_ref_name{Table::type_ref, 1};
constexpr Column type_ref_namespace{Table::type_ref, 2};
constexpr Column type_flags{Table::type_def, 0};
constexpr Column type_name{Table::type_def, 1};
constexpr Column type_namespace{Table::type_def, 2};
constexpr Column type_extends{Table::type_def, 3};
constexpr Column type_fields{Table::type_def, 4};
constexpr Column type_methods{Table::type_def, 5};
constexpr Column field_flags{Table::field, 0};
constexpr Column field_name{Table::field, 1};
constexpr Column field_signature{Table::field, 2};
constexpr Column method_rva{Table::method_def, 0};
constexpr Column method_impl_flags{Table::method_def, 1};
constexpr Column method_flags{Table::method_def, 2};
constexpr Column method_name{Table::method_def, 3};
constexpr Column method_signature{Table::method_def, 4};
constexpr Column method_params{Table::method_def, 5};
constexpr Column param_flags{Table::param, 0};
constexpr Column param_sequence{Table::param, 1};
constexpr Column param_name{Table::param, 2};
constexpr Column interface_impl_class{Table::interface_impl, 0};
constexpr Column interface_impl_interface{Table::interface_impl, 1};
constexpr Column member_ref_class{Table::member_ref, 0};
constexpr Column member_ref_name{Table::member_ref, 1};
constexpr Column member_ref_signature{Table::member_ref, 2};
constexpr Column constant_type{Table::constant, 0};
constexpr Column constant_parent{Table::constant, 1};
constexpr Column constant_value{Table::constant, 2};
constexpr Column attribute_parent{Table::custom_attribute, 0};
constexpr Column attribute_constructor{Table::custom_attribute, 1};
constexpr Column attribute_value{Table::custom_attribute, 2};
constexpr Column marshal_parent{Table::field_marshal, 0};
constexpr Column marshal_type{Table::field_marshal, 1};
constexpr Column class_layout_packing{Table::class_layout, 0};
constexpr Column class_layout_size{Table::class_layout, 1};
constexpr Column class_layout_parent{Table::class_layout, 2};
constexpr Column field_layout_offset{Table::field_layout, 0};
constexpr Column field_layout_field{Table::field_layout, 1};
constexpr Column stand_alone_signature{Table::stand_alone_sig, 0};
constexpr Column event_map_parent{Table::event_map, 0};
constexpr Column event_map_events{Table::event_map, 1};
constexpr Column event_flags{Table::event, 0};
constexpr Column event_name{Table::event, 1};
constexpr Column event_type{Table::event, 2};
constexpr Column property_map_parent{Table::property_map, 0};
constexpr Column property_map_properties{Table::property_map, 1};
constexpr Column property_flags{Table::property, 0};
constexpr Column property_name{Table::property, 1};
constexpr Column property_signature{Table::property, 2};
constexpr Column semantics_kind{Table::method_semantics, 0};
constexpr Column semantics_method{Table::method_semantics, 1};
constexpr Column semantics_association{Table::method_semantics, 2};
constexpr Column method_impl_class{Table::method_impl, 0};
constexpr Column method_impl_body{Table::method_impl, 1};
constexpr Column method_impl_declaration{Table::method_impl, 2};
constexpr Column module_ref_name{Table::module_ref, 0};
constexpr Column type_spec_signature{Table::type_spec, 0};
constexpr Column impl_map_flags{Table::impl_map, 0};
constexpr Column impl_map_member{Table::impl_map, 1};
constexpr Column impl_map_name{Table::impl_map, 2};
constexpr Column impl_map_scope{Table::impl_map, 3};
constexpr Column field_rva_address{Table::field_rva, 0};
constexpr Column field_rva_field{Table::field_rva, 1};
constexpr Column assembly_major_minor{Table::assembly, 1};
constexpr Column assembly_build_revision{Table::assembly, 2};
constexpr Column assembly_flags{Table::assembly, 3};
constexpr Column assembly_public_key{Table::assembly, 4};
constexpr Column assembly_name{Table::assembly, 5};
constexpr Column assembly_culture{Table::assembly, 6};
constexpr Column assembly_ref_major_minor{Table::assembly_ref, 0};
constexpr Column assembly_ref_build_revision{Table::assembly_ref, 1};
constexpr Column assembly_ref_name{Table::assembly_ref, 4};
constexpr Column exported_name{Table::exported_type, 2};
constexpr Column exported_namespace{Table::exported_type, 3};
constexpr Column exported_implementation{Table::exported_type, 4};
constexpr Column resource_offset{Table::manifest_resource, 0};
constexpr Column resource_flags{Table::manifest_resource, 1};
constexpr Column resource_name{Table::manifest_resource, 2};
constexpr Column resource_implementation{Table::manifest_resource, 3};
constexpr Column nested_class{Table::nested_class, 0};
constexpr Column nested_enclosing{Table::nested_class, 1};
constexpr Column generic_param_flags{Table::generic_param, 1};
constexpr Column generic_param_owner{Table::generic_param, 2};
constexpr Column generic_param_name{Table::generic_param, 3};
constexpr Column method_spec_method{Table::method_spec, 0};
constexpr Column method_spec_instantiation{Table::method_spec, 1};
constexpr Column constraint_owner{Table::generic_param_constraint, 0};
constexpr Column constraint_type{Table::generic_param_constraint, 1};
constexpr Column document_name{Table::document, 0};
constexpr Column document_hash{Table::document, 2};
constexpr Column debug_document{Table::method_debug_information, 0};
constexpr Column debug_sequence_points{Table::method_debug_information, 1};
} // namespace column

// The flags that td tests (II.23.1).
namespace flag {
constexpr std::uint32_t type_visibility = 0x7;
constexpr std::uint32_t type_public = 0x1;
constexpr std::uint32_t type_nested_public = 0x2;
constexpr std::uint32_t type_layout = 0x18;
constexpr std::uint32_t type_interface = 0x20;
constexpr std::uint32_t type_abstract = 0x80;
constexpr std::uint32_t type_before_field_init = 0x100000;
constexpr std::uint32_t member_access = 0x7;
constexpr std::uint32_t member_public = 0x6;
constexpr std::uint32_t member_static = 0x10;
constexpr std::uint32_t method_virtual = 0x40;
constexpr std::uint32_t method_abstract = 0x400;
} // namespace flag

} // namespace td::assembly
