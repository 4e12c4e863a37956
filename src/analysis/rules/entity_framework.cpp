// EF Core scans for entity configurations, migrations and model snapshots, each of which derives from one of
// its types. It builds a service container of its own when a context is first used. ../entities analyzes its
// models.

#include "entities/model_api.hpp"
#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/model/framework_traits.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

namespace {

// The members of EF Core that run SQL, list the migrations, or return their operations.
constexpr std::string_view k_entire_model_members[] = {"ExecuteSql",
                                                       "FromSql",
                                                       "GenerateCreateScript",
                                                       "GetAppliedMigrations",
                                                       "GetMigrations",
                                                       "GetPendingMigrations",
                                                       "HasPendingModelChanges",
                                                       "SqlQuery",
                                                       "get_DownOperations",
                                                       "get_Operations",
                                                       "get_UpOperations"};

// The providers; a middleware that lists the pending migrations on the page of a database error; and the
// stores of ASP.NET Core Identity, which only check for the entity type of passkeys before they query it.
constexpr std::string_view k_model_consumers[] = {"Microsoft.AspNetCore.Diagnostics.EntityFrameworkCore.",
                                                  "Microsoft.AspNetCore.Identity.EntityFrameworkCore.",
                                                  "Microsoft.EntityFrameworkCore.",
                                                  "MySql.EntityFrameworkCore.",
                                                  "Npgsql.EntityFrameworkCore.",
                                                  "Oracle.EntityFrameworkCore.",
                                                  "Pomelo.EntityFrameworkCore."};

// Returns true for the interfaces that lead to any part of a model or to its migrations, such as IModel.
bool is_model_interface(std::string_view type_name) {
  const std::string_view name = type_name.substr(type_name.rfind('.') + 1);
  const bool is_interface = name.size() > 1 && name[0] == 'I' && name[1] >= 'A' && name[1] <= 'Z';
  return (type_name.starts_with("Microsoft.EntityFrameworkCore.Metadata.") ||
          type_name.starts_with("Microsoft.EntityFrameworkCore.Migrations.")) &&
         (is_interface || type_name.find(".Internal.") != std::string_view::npos);
}

class EntityFrameworkRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    std::vector<Scanner> scanners;
    for (const std::string_view file_name : {trace_log::k_entity_module, trace_log::k_relational_module}) {
      scanners.push_back({.file_name = file_name,
                          .min_version = trace_log::k_min_startup_version,
                          .max_version = k_max_library_version,
                          .type_patterns = {"Microsoft.EntityFrameworkCore.IEntityTypeConfiguration",
                                            "Microsoft.EntityFrameworkCore.Migrations.",
                                            "Microsoft.EntityFrameworkCore.Infrastructure."},
                          .builds_models = true});
    }
    return scanners;
  }

  TypeUsage classify_type(std::string_view type_name) const override {
    if (type_name == "Microsoft.EntityFrameworkCore.Diagnostics.WarningsConfigurationBuilder") {
      return TypeUsage::model_warnings;
    }
    return is_model_interface(type_name) ? TypeUsage::entire_model
           : is_builder_type(type_name)  ? TypeUsage::model_builder
                                         : TypeUsage::unknown;
  }

  TypeUsage classify_member(std::string_view type_name, std::string_view member_name) const override {
    if (!type_name.starts_with("Microsoft.EntityFrameworkCore.")) {
      return TypeUsage::unknown;
    }
    return member_name == "Sql" || has_any_prefix(k_entire_model_members, member_name)
               ? TypeUsage::entire_model
           : is_seed_method(member_name) ? TypeUsage::seed_data
                                         : TypeUsage::unknown;
  }

  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return (usage == TypeUsage::entire_model || usage == TypeUsage::seed_data) &&
           has_any_prefix(k_model_consumers, file_name);
  }

  bool is_internal_service(std::string_view service_type) const override {
    return service_type == "Microsoft.EntityFrameworkCore.Infrastructure.IModelSource";
  }
};

} // namespace

const LibraryRule& get_entity_framework_rule() {
  static const EntityFrameworkRule k_rule;
  return k_rule;
}

} // namespace td::analysis
