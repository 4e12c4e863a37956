#include "schema.hpp"

#include <array>
#include <bit>

namespace td::assembly {

namespace {

using Schema = std::array<std::vector<ColumnType>, 64>;

ColumnType make_index(std::vector<Table> targets) {
  const auto bits = static_cast<unsigned>(std::bit_width(targets.size() - 1));
  return {ColumnType::Kind::index, std::move(targets), bits};
}

Schema make_schema() {
  using enum Table;
  const ColumnType u16{ColumnType::Kind::u16};
  const ColumnType u32{ColumnType::Kind::u32};
  const ColumnType text{ColumnType::Kind::string};
  const ColumnType guid{ColumnType::Kind::guid};
  const ColumnType blob{ColumnType::Kind::blob};
  const ColumnType type = make_index({type_def});
  const ColumnType any_type = make_index({type_def, type_ref, type_spec});
  const ColumnType any_method = make_index({method_def, member_ref});
  const ColumnType implementation = make_index({file, assembly_ref, exported_type});
  // clang-format off
  std::vector<Table> parents{method_def, field, type_ref, type_def, param, interface_impl, member_ref, module,
                             decl_security, property, event, stand_alone_sig, module_ref, type_spec, assembly,
                             assembly_ref, file, exported_type, manifest_resource, generic_param,
                             generic_param_constraint, method_spec};
  // clang-format on
  const ColumnType has_attribute = make_index(parents);
  parents.insert(parents.end(), {document, local_scope, local_variable, local_constant, import_scope});

  Schema schema;
  const auto define_table = [&](Table table, std::vector<ColumnType> columns) {
    schema[static_cast<std::size_t>(table)] = std::move(columns);
  };
  // Pointer tables and edit logs are omitted, because compilers write them only for edit-and-continue.
  define_table(module, {u16, text, guid, guid, guid});
  define_table(type_ref, {make_index({module, module_ref, assembly_ref, type_ref}), text, text});
  define_table(type_def, {u32, text, text, any_type, make_index({field}), make_index({method_def})});
  define_table(field, {u16, text, blob});
  define_table(method_def, {u32, u16, u16, text, blob, make_index({param})});
  define_table(param, {u16, u16, text});
  define_table(interface_impl, {type, any_type});
  define_table(member_ref, {make_index({type_def, type_ref, module_ref, method_def, type_spec}), text, blob});
  define_table(constant, {u16, make_index({field, param, property}), blob});
  define_table(custom_attribute,
               {has_attribute, make_index({unused, unused, method_def, member_ref, unused}), blob});
  define_table(field_marshal, {make_index({field, param}), blob});
  define_table(decl_security, {u16, make_index({type_def, method_def, assembly}), blob});
  define_table(class_layout, {u16, u32, type});
  define_table(field_layout, {u32, make_index({field})});
  define_table(stand_alone_sig, {blob});
  define_table(event_map, {type, make_index({event})});
  define_table(event, {u16, text, any_type});
  define_table(property_map, {type, make_index({property})});
  define_table(property, {u16, text, blob});
  define_table(method_semantics, {u16, make_index({method_def}), make_index({event, property})});
  define_table(method_impl, {type, any_method, any_method});
  define_table(module_ref, {text});
  define_table(type_spec, {blob});
  define_table(impl_map, {u16, make_index({field, method_def}), text, make_index({module_ref})});
  define_table(field_rva, {u32, make_index({field})});
  // The four 16-bit parts of a version are read as two columns.
  define_table(assembly, {u32, u32, u32, u32, blob, text, text});
  define_table(assembly_ref, {u32, u32, u32, blob, text, text, blob});
  define_table(file, {u32, text, blob});
  define_table(exported_type, {u32, u32, text, text, implementation});
  define_table(manifest_resource, {u32, u32, text, implementation});
  define_table(nested_class, {type, type});
  define_table(generic_param, {u16, u16, make_index({type_def, method_def}), text});
  define_table(method_spec, {any_method, blob});
  define_table(generic_param_constraint, {make_index({generic_param}), any_type});
  define_table(document, {blob, guid, blob, guid});
  define_table(method_debug_information, {make_index({document}), blob});
  define_table(local_scope, {make_index({method_def}), make_index({import_scope}),
                             make_index({local_variable}), make_index({local_constant}), u32, u32});
  define_table(local_variable, {u16, u16, text});
  define_table(local_constant, {text, blob});
  define_table(import_scope, {make_index({import_scope}), blob});
  define_table(state_machine_method, {make_index({method_def}), make_index({method_def})});
  define_table(custom_debug_information, {make_index(parents), guid, blob});
  return schema;
}

} // namespace

const std::vector<ColumnType>& get_column_types(Table table) {
  static const Schema k_schema = make_schema();
  return k_schema[static_cast<std::size_t>(table) % k_schema.size()];
}

} // namespace td::assembly
