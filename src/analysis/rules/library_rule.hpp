#pragma once

#include "td/model/dependency.hpp"
#include "td/trace_log/log_reader.hpp"
#include "td/trace_log/log_settings.hpp"

#include <set>
#include <span>

namespace td::analysis {

// All that a process observed of some keyed files.
struct KeyedReads {
  std::set<std::string> paths;
  // Pairs of a keyed kind and a name. Any of them may have been looked up in any of the files.
  std::set<std::pair<DependencyKind, std::string>> lookups;
};

// A module that scans assemblies. Apart from the types that match `type_patterns`, what it finds has effects
// only on the result of the startup.
struct Scanner {
  std::string_view file_name;
  // The major versions whose source the rule was checked against.
  std::uint32_t min_version = 0;
  std::uint32_t max_version = 0;
  // A type matches if one of these occurs in its name, or in that of a base type, interface or attribute.
  std::vector<std::string_view> type_patterns;
  bool registers_services = false;
  // The types that match affect only the models of EF Core.
  bool builds_models = false;
};

// The effect of a library's method, if that is its only one.
enum class CallEffect : std::uint8_t {
  unknown,
  none,          // It is a property of a builder.
  service,       // It changes the descriptors of one service type, and returns its first argument or nothing.
  keyed_service, // The same with a service key.
  route,         // It maps a template to a handler.
  route_group,   // It creates a route group.
  route_convention, // It configures the route or group in its first argument, and returns that.
};

// What code outside the shared frameworks can do with a library's type.
enum class TypeUsage : std::uint8_t {
  unknown,
  registration,    // Register services or routes.
  scanned_types,   // Get the types that a scanner has read.
  all_endpoints,   // Enumerate endpoints or actions, or change how they are identified.
  other_container, // Resolve services without Microsoft.Extensions.DependencyInjection.
  all_views,       // Enumerate Razor views or pages.
  model_builder,   // Configure an EF Core model or a migration.
  model_warnings,  // Turn the warnings of a model into exceptions.
  seed_data,       // Add rows to a model or a migration.
  entire_model,    // Read any part of a model or its migrations, or run SQL.
};

// What the analysis assumes about one third-party library, or one family of libraries. Each default is the
// treatment of an unknown library. To add a rule, add a file to this directory and register it in
// library_rule.cpp.
class LibraryRule {
public:
  virtual ~LibraryRule() = default;

  // Returns the roles that the tracer must give to the library's modules.
  virtual std::vector<trace_log::ModuleRoleRule> get_module_roles() const { return {}; }

  // Returns true if the module `file_name` connects only to servers that are not built from the repository.
  virtual bool is_third_party_server_client(std::string_view /*file_name*/) const { return false; }

  // Returns true if a method named `method_name` returns the current time.
  virtual bool is_clock_method(std::string_view /*method_name*/) const { return false; }

  // Returns the numbers of the watched modules in `entries` that loaded XML documentation files without using
  // their content.
  virtual std::set<std::uint32_t>
  find_load_only_modules(const std::vector<trace_log::LogEntry>& /*entries*/) const {
    return {};
  }

  // Returns the files in `entries` that only the library read, and that it exposed only through lookups.
  virtual std::vector<KeyedReads>
  find_keyed_reads(const std::vector<trace_log::LogEntry>& /*entries*/) const {
    return {};
  }

  // Returns the numbers of the modules in `entries` that list all attributes of an assembly only to find some
  // that are not descriptive.
  virtual std::set<std::uint32_t>
  find_attribute_filters(const std::vector<trace_log::LogEntry>& /*entries*/) const {
    return {};
  }

  virtual std::vector<Scanner> get_scanners() const { return {}; }
  // In these three functions, `type_name` is a full name.
  virtual CallEffect classify_call(std::string_view /*type_name*/, std::string_view /*method_name*/) const {
    return CallEffect::unknown;
  }
  virtual TypeUsage classify_type(std::string_view /*type_name*/) const { return TypeUsage::unknown; }
  virtual TypeUsage classify_member(std::string_view /*type_name*/, std::string_view /*member_name*/) const {
    return TypeUsage::unknown;
  }
  // Returns true if the package module `file_name` refers to such types without an effect that the log omits.
  virtual bool is_known_consumer(std::string_view /*file_name*/, TypeUsage /*usage*/) const { return false; }
  // Returns true if `service_type` is registered in a container that the library builds for its own use.
  virtual bool is_internal_service(std::string_view /*service_type*/) const { return false; }
};

// Each is defined in the file of its rule.
const LibraryRule& get_auto_mapper_rule();
const LibraryRule& get_blazor_rule();
const LibraryRule& get_database_driver_rule();
const LibraryRule& get_dependency_injection_rule();
const LibraryRule& get_entity_framework_rule();
const LibraryRule& get_fluent_validation_rule();
const LibraryRule& get_json_configuration_rule();
const LibraryRule& get_mediatr_rule();
const LibraryRule& get_mvc_rule();
const LibraryRule& get_noda_time_rule();
const LibraryRule& get_openapi_comments_rule();
const LibraryRule& get_routing_rule();
const LibraryRule& get_scrutor_rule();
const LibraryRule& get_static_web_assets_rule();

// Returns all rules.
std::span<const LibraryRule* const> get_library_rules();
// These combine the answers of all rules.
const std::vector<Scanner>& get_all_scanners();
CallEffect find_call_effect(std::string_view type_name, std::string_view method_name);
TypeUsage find_type_usage(std::string_view type_name);
TypeUsage find_member_usage(std::string_view type_name, std::string_view member_name);
std::set<std::uint32_t> find_attribute_filters(const std::vector<trace_log::LogEntry>& entries);

} // namespace td::analysis
