#include "model_api.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

constexpr std::string_view k_entity_namespace = "Microsoft.EntityFrameworkCore.";

// The operations whose arguments name each table that they affect. An index is dropped or renamed by its own
// name alone.
constexpr std::string_view k_table_operations[] = {
    "AddCheckConstraint",   "AddColumn",  "AddForeignKey",  "AddPrimaryKey",  "AddUniqueConstraint",
    "AlterColumn",          "AlterTable", "CreateIndex",    "CreateTable",    "DeleteData",
    "DropCheckConstraint",  "DropColumn", "DropForeignKey", "DropPrimaryKey", "DropTable",
    "DropUniqueConstraint", "InsertData", "RenameColumn",   "RenameTable",    "UpdateData"};

struct MethodPattern {
  std::string_view type_name; // Without the number of type parameters.
  std::string_view method_prefix;
  ModelScope scope = ModelScope::entity;
};

// The methods of the base class library that have no effect on other objects than their receiver.
constexpr MethodPattern k_base_library_methods[] = {
    {"System.Action", ".ctor"},
    {"System.Array", "Empty"},
    {"System.Collections.Generic.HashSet", ".ctor"},
    {"System.Collections.Generic.List", ".ctor"},
    {"System.Collections.Generic.List", "Add"},
    {"System.DateOnly", ".ctor"},
    {"System.DateTime", ".ctor"},
    {"System.DateTime", "Add"},
    {"System.DateTimeOffset", ".ctor"},
    {"System.Decimal", ""},
    {"System.Func", ".ctor"},
    {"System.Guid", ".ctor"},
    {"System.Guid", "Parse"},
    {"System.Linq.Expressions.Expression", ""},
    {"System.Nullable", ""},
    {"System.Object", ".ctor"},
    {"System.Reflection.FieldInfo", "GetFieldFromHandle"},
    {"System.Reflection.MethodBase", "GetMethodFromHandle"},
    {"System.Runtime.CompilerServices.RuntimeHelpers", "InitializeArray"},
    {"System.TimeOnly", ".ctor"},
    {"System.TimeSpan", ""},
    {"System.Type", "GetTypeFromHandle"},
    // These can compute a name, or reach any part of the model.
    {"System.Collections.Generic.IEnumerable", "", ModelScope::model},
    {"System.Collections.Generic.IEnumerator", "", ModelScope::model},
    {"System.Collections.IEnumerator", "", ModelScope::model},
    {"System.IDisposable", "", ModelScope::model},
    {"System.Linq.Enumerable", "", ModelScope::model},
    {"System.Reflection.MemberInfo", "get_", ModelScope::model},
    {"System.String", "", ModelScope::model},
    {"System.Type", "Is", ModelScope::model},
    {"System.Type", "get_", ModelScope::model},
    {"System.Type", "op_", ModelScope::model}};

// `type_name` is relative to k_entity_namespace.
bool is_entity_scoped(std::string_view type_name, std::string_view method_name, bool is_generic) {
  if (type_name == "ModelBuilder") {
    return is_generic && (method_name == "Entity" || method_name == "ApplyConfiguration");
  }
  if (type_name == "Migrations.MigrationBuilder") {
    return std::ranges::count(k_table_operations, method_name) > 0;
  }
  if (method_name == ".ctor") {
    return type_name == "Migrations.Migration" || type_name == "Infrastructure.ModelSnapshot" ||
           type_name.starts_with("Storage.ValueConversion.") ||
           type_name.starts_with("ChangeTracking.ValueComparer");
  }
  // Providers add their extension methods to this namespace.
  const bool is_extension =
      type_name.ends_with("BuilderExtensions") && type_name.find("ModelBuilder") == std::string_view::npos;
  return is_extension || type_name.starts_with("Metadata.Builders.") ||
         type_name.starts_with("Migrations.Operations.Builders.");
}

} // namespace

ModelScope classify_model_call(std::string_view type_name, std::string_view method_name, bool is_generic) {
  if (type_name.starts_with(k_entity_namespace)) {
    if (is_migration_builder_type(type_name) && (method_name == "Sql" || method_name == "get_Operations")) {
      return ModelScope::unknown;
    }
    return is_entity_scoped(type_name.substr(k_entity_namespace.size()), method_name, is_generic)
               ? ModelScope::entity
               : ModelScope::model;
  }
  const auto* found = std::ranges::find_if(k_base_library_methods, [&](const MethodPattern& pattern) {
    return pattern.type_name == type_name.substr(0, type_name.find('`')) &&
           method_name.starts_with(pattern.method_prefix);
  });
  // Compile returns a delegate that may call anything.
  return found == std::end(k_base_library_methods) || method_name == "Compile" ? ModelScope::unknown
                                                                               : found->scope;
}

bool has_constant_fields(std::string_view type_name) {
  return type_name == "System.DateTime" || type_name == "System.Decimal" || type_name == "System.Guid" ||
         type_name == "System.String" || type_name == "System.TimeSpan";
}

bool is_builder_type(std::string_view type_name) {
  return is_named_builder_type(type_name) ||
         type_name.starts_with("Microsoft.EntityFrameworkCore.Metadata.Builders.") ||
         type_name.starts_with("Microsoft.EntityFrameworkCore.Migrations.Operations.Builders.");
}

bool is_named_builder_type(std::string_view type_name) {
  return type_name == "Microsoft.EntityFrameworkCore.ModelBuilder" || is_migration_builder_type(type_name) ||
         (type_name.starts_with("Microsoft.EntityFrameworkCore.Metadata.Builders.") &&
          type_name.find('`') != std::string_view::npos);
}

bool is_migration_builder_type(std::string_view type_name) {
  return type_name == "Microsoft.EntityFrameworkCore.Migrations.MigrationBuilder";
}

bool is_seed_method(std::string_view method_name) {
  return method_name == "HasData" || method_name == "InsertData";
}

} // namespace td::analysis
