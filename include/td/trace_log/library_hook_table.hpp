#pragma once

#include "td/trace_log/log_format.hpp"

#include <array>
#include <string_view>

// The methods outside System.Private.CoreLib that the tracer instruments. These libraries load the entire
// environment, an entire file, or all services and routes, and the hooks show which entries are then read.
namespace td::trace_log {

constexpr std::string_view k_configuration_module = "Microsoft.Extensions.Configuration.dll";
constexpr std::string_view k_binder_module = "Microsoft.Extensions.Configuration.Binder.dll";
constexpr std::string_view k_environment_provider_module =
    "Microsoft.Extensions.Configuration.EnvironmentVariables.dll";
constexpr std::string_view k_file_configuration_module =
    "Microsoft.Extensions.Configuration.FileExtensions.dll";
constexpr std::string_view k_json_configuration_module = "Microsoft.Extensions.Configuration.Json.dll";
constexpr std::string_view k_physical_files_module = "Microsoft.Extensions.FileProviders.Physical.dll";
constexpr std::string_view k_hosting_module = "Microsoft.AspNetCore.Hosting.dll";
constexpr std::string_view k_routing_module = "Microsoft.AspNetCore.Routing.dll";
constexpr std::string_view k_static_assets_module = "Microsoft.AspNetCore.StaticAssets.dll";
constexpr std::string_view k_components_module = "Microsoft.AspNetCore.Components.dll";
constexpr std::string_view k_component_endpoints_module = "Microsoft.AspNetCore.Components.Endpoints.dll";
constexpr std::string_view k_container_module = "Microsoft.Extensions.DependencyInjection.dll";
constexpr std::string_view k_descriptor_module = "Microsoft.Extensions.DependencyInjection.Abstractions.dll";
constexpr std::string_view k_mvc_module = "Microsoft.AspNetCore.Mvc.Core.dll";
constexpr std::string_view k_api_explorer_module = "Microsoft.AspNetCore.Mvc.ApiExplorer.dll";

constexpr std::string_view k_razor_module = "Microsoft.AspNetCore.Mvc.Razor.dll";
constexpr std::string_view k_razor_pages_module = "Microsoft.AspNetCore.Mvc.RazorPages.dll";
constexpr std::string_view k_entity_module = "Microsoft.EntityFrameworkCore.dll";
constexpr std::string_view k_relational_module = "Microsoft.EntityFrameworkCore.Relational.dll";

// The earliest major version for which the hooks on services, routes and entity types are installed.
constexpr std::uint16_t k_min_startup_version = 8;

struct ReceiverType {
  std::string_view file_name;
  std::string_view type;
  Receiver receiver;
};

constexpr ReceiverType k_receiver_types[] = {
    {k_json_configuration_module, "JsonConfigurationProvider", Receiver::json_provider},
    {k_configuration_module, "ConfigurationManager", Receiver::configuration},
    {k_configuration_module, "ConfigurationRoot", Receiver::configuration},
    {k_configuration_module, "ConfigurationSection", Receiver::configuration},
    {k_static_assets_module, "StaticAssetsEndpointDataSource", Receiver::asset_data_source},
};

struct MethodName {
  std::string_view type;
  std::string_view name;
  std::string_view argument; // If not empty, the method is called with this string.
};

// As the name of a getter, converts a value to the getter's type, or to null if it has another type.
constexpr std::string_view k_cast = "<cast>";

enum class LibraryHookAction : std::uint8_t {
  log,
  log_data_access, // The method goes on to get the provider's dictionary once, for the access that it logs.
  ignore_data_access,      // The same, but the access reveals nothing and is not logged.
  log_unknown_data_access, // The method is the getter of the dictionary.
  // Logs nothing. While the method evaluates `parameter.GetChildren().Any()`, the event replaces
  // Event::configuration_section_listed.
  mark_emptiness_test,
  add_field, // Logs nothing. The text becomes a part of the text of the method's next hook.

  request_link,
  // Logs Event::link_resolved once for each request, and its own event, to which it appends the request's
  // text.
  resolve_link,

  // These follow the state of a service container; see service_hook_handler.hpp.
  create_descriptor,
  read_descriptor,
  create_container,
  register_service,
  request_service,
  finish_request,
  enter_service,
  exit_service,

  // These follow the creation of a model; see model_hook_handler.hpp.
  start_model,
  describe_model,
  finish_model,
  log_while_building_model,
};

struct LibraryHook {
  std::string_view file_name;
  MethodName method; // Every overload that has a body is instrumented.
  Event event;
  std::string_view parameter; // The text of the event. An overload without it passes null.
  LibraryHookAction action = LibraryHookAction::log;
  // The methods that lead to the text from `parameter`, or from `this` if that is empty. The module must
  // define or reference each. A null result ends the sequence.
  std::array<MethodName, 4> getters;
  std::uint16_t min_version = 0; // Earlier major versions do not have the feature.
};

constexpr MethodName k_to_string{"Object", "ToString"};
constexpr std::array<MethodName, 4> k_identifier_getters{
    {{"ServiceIdentifier", "get_ServiceType"}, k_to_string}};
constexpr MethodName k_get_route{"RouteEndpoint", "get_RoutePattern"};
constexpr MethodName k_format_route{"RoutePattern", "DebuggerToString"};
constexpr MethodName k_get_handler{"RouteEntry", "get_RouteHandler"};
constexpr MethodName k_get_method{"Delegate", "get_Method"};
constexpr MethodName k_add_descriptor{"ServiceDescriptorCacheItem", "Add"};
constexpr MethodName k_add_endpoint{"DfaMatcherBuilder", "AddEndpoint"};
constexpr MethodName k_try_link{"DefaultLinkGenerator", "TryProcessTemplate"};
constexpr MethodName k_build_endpoint{"RouteEndpointDataSource", "CreateRouteEndpointBuilder"};

constexpr MethodName k_find_links{"RouteValuesAddressScheme", "FindEndpoints"};
constexpr MethodName k_get_type{"Object", "GetType"};
constexpr MethodName k_create_model{"ModelSource", "CreateModel"};
constexpr MethodName k_validate_model{"ModelValidator", "Validate"};
constexpr MethodName k_get_display_name{"IReadOnlyTypeBase", "DisplayName"};
constexpr std::array<MethodName, 4> k_context_getters{
    {{"IDatabaseFacadeDependenciesAccessor", "get_Context"}, k_get_type, k_to_string}};

constexpr LibraryHook make_startup_hook(std::string_view file_name, MethodName method,
                                        LibraryHookAction action, Event event = {},
                                        std::string_view parameter = {},
                                        const std::array<MethodName, 4>& getters = {}) {
  return {file_name, method, event, parameter, action, getters, k_min_startup_version};
}

// clang-format off
constexpr LibraryHook k_library_hooks[] = {
    {k_environment_provider_module, {"EnvironmentVariablesConfigurationProvider", ".ctor"},
     Event::configuration_provider_created, "prefix"},
    {k_configuration_module, {"ConfigurationProvider", "TryGet"},
     Event::configuration_key_read, "key", LibraryHookAction::log_data_access},
    {k_configuration_module, {"ConfigurationProvider", "GetChildKeys"},
     Event::configuration_section_listed, "parentPath", LibraryHookAction::log_data_access},
    {k_configuration_module, {"ConfigurationProvider", "Set"},
     Event::configuration_data_read, {}, LibraryHookAction::ignore_data_access},
    {k_configuration_module, {"ConfigurationProvider", "get_Data"},
     Event::configuration_data_read, {}, LibraryHookAction::log_unknown_data_access},
    {k_binder_module, {"ConfigurationBinder", "BindInstance"},
     Event::configuration_section_tested, "config", LibraryHookAction::mark_emptiness_test},
    {.file_name = k_file_configuration_module, .method = {"FileConfigurationProvider", "Load"},
     .event = Event::configuration_file_loaded,
     .getters = {{{"FileConfigurationProvider", "get_Source"}, {"FileConfigurationSource", "get_Path"}}}},
    {.file_name = k_physical_files_module, .method = {"PhysicalFileInfo", "get_Length"},
     .event = Event::file_size_read, .getters = {{{"PhysicalFileInfo", "get_PhysicalPath"}}}},

    {k_hosting_module, {"ManifestStaticWebAssetFileProvider", "GetFileInfo"}, Event::asset_file_requested, "subpath"},
    {k_hosting_module, {"ManifestStaticWebAssetFileProvider", "GetDirectoryContents"}, Event::asset_directory_listed, "subpath"},
    {k_routing_module, {"DfaMatcher", "FindCandidateSet"}, Event::asset_endpoint_requested, "path"},
    {k_routing_module, {"EndpointDataSource", "GetGroupedEndpoints"}, Event::endpoints_grouped},
    {.file_name = k_components_module, .method = {"ResourceAssetCollection", "get_Item"},
     .event = Event::asset_endpoint_requested, .parameter = "key", .min_version = 9},
    {.file_name = k_components_module, .method = {"ResourceAssetCollection", "IsContentSpecificUrl"},
     .event = Event::asset_endpoint_requested, .parameter = "path", .min_version = 9},
    {.file_name = k_component_endpoints_module, .method = {"ImportMapDefinition", "ToJson"},
     .event = Event::import_map_rendered, .min_version = 9},
    {.file_name = k_component_endpoints_module, .method = {"ResourceCollectionUrlEndpoint", "MapResourceCollectionEndpoints"},
     .event = Event::resource_collection_mapped, .min_version = 9},
    {.file_name = k_component_endpoints_module, .method = {"ResourceCollectionUrlMetadata", "get_Url"},
     .event = Event::asset_endpoints_listed, .min_version = 9},
    {.file_name = k_component_endpoints_module, .method = {"ResourcePreloadCollection", "TryGetAssets"},
     .event = Event::asset_endpoints_listed, .min_version = 10},

    make_startup_hook(k_descriptor_module, {"ServiceDescriptor", ".ctor"}, LibraryHookAction::create_descriptor),
    make_startup_hook(k_descriptor_module, {"ServiceDescriptor", "get_ServiceType"},
                      LibraryHookAction::read_descriptor, Event::services_listed),
    make_startup_hook(k_container_module, {"CallSiteFactory", ".ctor"}, LibraryHookAction::create_container),
    make_startup_hook(k_container_module, k_add_descriptor, LibraryHookAction::add_field, {},
                      "descriptor", {{{"ServiceDescriptor", "get_ServiceType"}, k_to_string}}),
    make_startup_hook(k_container_module, k_add_descriptor, LibraryHookAction::register_service, Event::service_registered,
                      "descriptor", {{{"ServiceDescriptorExtensions", "GetImplementationType"}, k_to_string}}),
    make_startup_hook(k_container_module, {"ServiceProvider", "ValidateService"}, LibraryHookAction::log, Event::services_validated),
    make_startup_hook(k_container_module, {"CallSiteFactory", "GetCallSite"}, LibraryHookAction::request_service,
                      Event::service_requested, "serviceIdentifier", k_identifier_getters),
    make_startup_hook(k_container_module, {"DependencyInjectionEventSource", "CallSiteBuilt"}, LibraryHookAction::finish_request),
    make_startup_hook(k_container_module, {"DependencyInjectionEventSource", "ServiceResolved"}, LibraryHookAction::finish_request),
    make_startup_hook(k_container_module, {"CallSiteChain", "Add"}, LibraryHookAction::add_field, {},
                      "serviceIdentifier", k_identifier_getters),
    make_startup_hook(k_container_module, {"CallSiteChain", "Add"}, LibraryHookAction::enter_service,
                      Event::service_constructed, "implementationType", {k_to_string}),
    make_startup_hook(k_container_module, {"CallSiteChain", "Remove"}, LibraryHookAction::exit_service),
    make_startup_hook(k_container_module, {"CallSiteFactory", "IsService"}, LibraryHookAction::log,
                      Event::service_tested, "serviceIdentifier", k_identifier_getters),

    make_startup_hook(k_routing_module, k_add_endpoint, LibraryHookAction::add_field, {},
                      "endpoint", {{k_get_route, {"RoutePattern", "get_RawText"}}}),
    make_startup_hook(k_routing_module, k_add_endpoint, LibraryHookAction::add_field, {},
                      "endpoint", {k_get_route, k_format_route}),
    make_startup_hook(k_routing_module, k_add_endpoint, LibraryHookAction::log, Event::endpoint_added,
                      "endpoint", {{{"Endpoint", "get_DisplayName"}}}),
    make_startup_hook(k_routing_module, k_build_endpoint, LibraryHookAction::add_field, {}, "groupPrefix", {k_format_route}),
    make_startup_hook(k_routing_module, k_build_endpoint, LibraryHookAction::add_field, {},
                      "entry", {{{"RouteEntry", "get_RoutePattern"}, k_format_route}}),
    make_startup_hook(k_routing_module, k_build_endpoint, LibraryHookAction::add_field, {},
                      "entry", {{k_get_handler, k_get_method, {"MemberInfo", "get_DeclaringType"}, k_to_string}}),
    make_startup_hook(k_routing_module, k_build_endpoint, LibraryHookAction::log, Event::handler_mapped,
                      "entry", {{k_get_handler, k_get_method, {"MemberInfo", "get_Name"}}}),
    make_startup_hook(k_routing_module, k_find_links, LibraryHookAction::add_field, {},
                      "address", {{{"RouteValuesAddress", "get_RouteName"}}}),
    make_startup_hook(k_routing_module, k_find_links, LibraryHookAction::request_link, {}, "address",
                      {{{"RouteValuesAddress", "get_ExplicitValues"}, {"RouteValueDictionary", "get_Item", "controller"}, k_to_string}}),
    make_startup_hook(k_routing_module, k_try_link, LibraryHookAction::add_field, {}, "endpoint", {k_get_route, k_format_route}),
    make_startup_hook(k_routing_module, k_try_link, LibraryHookAction::resolve_link, Event::endpoint_linked,
                      "endpoint", {{{"Endpoint", "get_DisplayName"}}}),
    make_startup_hook(k_routing_module, {"EndpointNameAddressScheme", "FindEndpoints"}, LibraryHookAction::log, Event::endpoints_listed),
    make_startup_hook(k_mvc_module, {"ActionSelector", "SelectCandidates"}, LibraryHookAction::log, Event::endpoints_listed),
    make_startup_hook(k_mvc_module, {"DynamicControllerEndpointSelector", "SelectEndpoints"}, LibraryHookAction::log, Event::endpoints_listed),
    make_startup_hook(k_api_explorer_module, {"ApiDescriptionGroupCollectionProvider", "get_ApiDescriptionGroups"},
                      LibraryHookAction::log, Event::endpoints_listed),
    make_startup_hook(k_razor_module, {"DefaultViewCompiler", "CompileAsync"}, LibraryHookAction::log, Event::view_requested, "relativePath"),
    make_startup_hook(k_razor_pages_module, {"DynamicPageEndpointSelector", "SelectEndpoints"}, LibraryHookAction::log, Event::pages_listed),

    make_startup_hook(k_entity_module, k_create_model, LibraryHookAction::add_field, {}, "context", {k_get_type, k_to_string}),
    make_startup_hook(k_entity_module, k_create_model, LibraryHookAction::start_model, Event::model_started,
                      "conventionSetBuilder", {k_get_type, k_to_string}),
    make_startup_hook(k_entity_module, k_validate_model, LibraryHookAction::add_field, {}, {}, {k_get_type, k_to_string}),
    make_startup_hook(k_entity_module, k_validate_model, LibraryHookAction::describe_model, {},
                      "model", {{{"Model", k_cast}, {"Model", "get_DebugView"}, {"DebugView", "get_LongView"}}}),
    make_startup_hook(k_entity_module, {"RuntimeModelConvention", "ProcessModelFinalized"},
                      LibraryHookAction::finish_model, Event::model_built),
    make_startup_hook(k_entity_module, {"IDiagnosticsLogger", "ShouldLog"}, LibraryHookAction::log_while_building_model,
                      Event::model_event_raised, "definition", {{{"EventDefinitionBase", "get_EventIdCode"}}}),
    make_startup_hook(k_entity_module, {"EntityQueryRootExpression", ".ctor"}, LibraryHookAction::log,
                      Event::entity_type_used, "entityType", {k_get_display_name}),
    make_startup_hook(k_entity_module, {"StructuralTypeShaperExpression", ".ctor"}, LibraryHookAction::log,
                      Event::entity_type_used, "type", {{{"IEntityType", k_cast}, k_get_display_name}}),
    make_startup_hook(k_entity_module, {"InternalEntityEntry", ".ctor"}, LibraryHookAction::log,
                      Event::entity_type_used, "entityType", {k_get_display_name}),
    make_startup_hook(k_entity_module, {"DatabaseFacade", "EnsureCreated"}, LibraryHookAction::log, Event::schema_created, {}, k_context_getters),
    make_startup_hook(k_entity_module, {"DatabaseFacade", "EnsureCreatedAsync"}, LibraryHookAction::log, Event::schema_created, {}, k_context_getters),
    make_startup_hook(k_relational_module, {"RelationalDatabaseCreator", "GetCreateTablesCommands"}, LibraryHookAction::log,
                      Event::schema_created, {}, {k_get_type, k_to_string}),
    make_startup_hook(k_relational_module, {"Migrator", "Migrate"}, LibraryHookAction::log, Event::migrations_applied, "targetMigration"),
    make_startup_hook(k_relational_module, {"Migrator", "MigrateAsync"}, LibraryHookAction::log, Event::migrations_applied, "targetMigration"),
    {.file_name = k_relational_module, .method = {"RelationalLoggerExtensions", "PendingModelChangesWarning"},
     .event = Event::model_event_raised, .min_version = 9},
};
// clang-format on

} // namespace td::trace_log
