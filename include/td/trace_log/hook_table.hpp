#pragma once

#include "td/model/dependency_detail.hpp"
#include "td/trace_log/log_format.hpp"

#include <string_view>

// The methods of System.Private.CoreLib that the tracer instruments, because the profiling API has no events
// for reflection or environment variables. Each hook is above the runtime's caches: the test runner fills
// those first, and a later query by a test must still be logged.
namespace td::trace_log {

// Determines how a hook's prologue computes a value to pass to native code.
enum class OperandKind : std::uint8_t {
  none,
  // These are computed from `this`.
  handle,
  cached_type,
  module,
  assembly,
  assembly_name,
  resource_data_offset,
  // These are computed from an argument.
  type_argument,
  target_argument, // A type, or an object that stands for its type. Selects all overloads that have it.
  type_handle_argument,
  method_handle_argument,
  number_argument,
  text_argument,
  optional_text_argument, // Null if the overload has no such string parameter.
  to_string_argument,
  recursion_argument, // EnumerationOptions.RecurseSubdirectories.
  unused_argument,    // Only selects the overload.
};

struct HookOperand {
  OperandKind kind = OperandKind::none;
  std::string_view parameter;
};

// Determines what the subject of a hook is, and so how its event is logged.
enum class HookAction : std::uint8_t {
  log_members,
  log_type,
  log_method,
  log_module,
  log_text,
  log_named_version,
  log_full_name,
  log_qualified_name,
  log_resource_request,
  log_resource_read,
  log_directory_search,
  log_recursion_change,
  log_filter_change,
};

struct Hook {
  std::string_view type;
  // A name that ends in '|' is that of a local function without its ordinal. Among the overloads that have
  // the operands' parameters, the one with the fewest parameters is instrumented, because the others call it.
  std::string_view method;
  HookAction action;
  Event event;
  HookOperand subject;
  HookOperand argument;
  MemberKind member_kind{}; // For HookAction::log_members, whose `argument` is the binding flags.
  // For HookAction::log_members and HookAction::log_directory_search.
  HookOperand second_argument;
};

// Set in the detail of Event::members_listed if the lookup of the name in its text ignores case.
constexpr std::uint16_t k_ignore_case_bit = 0x100;

constexpr Hook make_member_hook(std::string_view method, MemberKind kind,
                                std::string_view name_parameter = "name") {
  return {"RuntimeType",
          method,
          HookAction::log_members,
          Event::members_listed,
          {OperandKind::handle},
          {OperandKind::number_argument, "bindingAttr"},
          kind,
          {OperandKind::optional_text_argument, name_parameter}};
}

constexpr Hook make_assembly_hook(std::string_view method, Event event, HookOperand argument = {}) {
  return {"RuntimeAssembly", method, HookAction::log_module, event, {OperandKind::assembly}, argument};
}

constexpr Hook make_version_hook(std::string_view method, HookOperand argument = {}) {
  return {"AssemblyName",
          method,
          HookAction::log_named_version,
          Event::version_read,
          {OperandKind::assembly_name},
          argument};
}

constexpr Hook make_search_hook(std::string_view method) {
  return {"FileSystemEnumerableFactory",
          method,
          HookAction::log_directory_search,
          Event::directory_searched,
          {OperandKind::text_argument, "directory"},
          {OperandKind::text_argument, "expression"},
          {},
          {OperandKind::recursion_argument, "options"}};
}

// clang-format off
constexpr Hook k_hooks[] = {
    make_member_hook("GetMethodCandidates", MemberKind::methods),
    make_member_hook("GetConstructorCandidates", MemberKind::constructors),
    make_member_hook("GetPropertyCandidates", MemberKind::properties),
    make_member_hook("GetEventCandidates", MemberKind::events),
    make_member_hook("GetEvent", MemberKind::events),
    make_member_hook("GetFieldCandidates", MemberKind::fields),
    make_member_hook("GetField", MemberKind::fields),
    make_member_hook("GetNestedTypeCandidates", MemberKind::nested_types, "fullname"),
    make_member_hook("GetNestedType", MemberKind::nested_types, "fullname"),
    {"Enum", "<GetEnumInfo>g__InitializeEnumInfo|", HookAction::log_members, Event::members_listed,
     {OperandKind::type_argument, "enumType"}, {}, MemberKind::fields},
    // They call BindToMethodName, which has no IL in .NET 8.
    {"Delegate", ".ctor", HookAction::log_type, Event::all_methods_listed,
     {OperandKind::target_argument, "target"}, {OperandKind::text_argument, "method"}},
    {"Delegate", "CreateDelegate", HookAction::log_type, Event::all_methods_listed,
     {OperandKind::target_argument, "target"}, {OperandKind::text_argument, "method"}},
    {"RuntimeType", "GetInterfaceMap", HookAction::log_type, Event::all_methods_listed,
     {OperandKind::handle}, {OperandKind::unused_argument, "interfaceType"}},
    {"RuntimeTypeCache", "GetMethod", HookAction::log_method, Event::method_resolved,
     {OperandKind::method_handle_argument, "method"}},
    {"RuntimeTypeCache", "GetConstructor", HookAction::log_method, Event::method_resolved,
     {OperandKind::method_handle_argument, "constructor"}},
    {"RuntimeTypeCache", "GetField", HookAction::log_type, Event::field_resolved,
     {OperandKind::cached_type}, {OperandKind::unused_argument, "field"}},
    {"RuntimeHelpers", "RunClassConstructor", HookAction::log_type, Event::type_initialized,
     {OperandKind::type_handle_argument, "type"}},
    {"RuntimeMethodInfo", "GetMethodBody", HookAction::log_method, Event::method_read, {OperandKind::handle}},
    {"RuntimeConstructorInfo", "GetMethodBody", HookAction::log_method, Event::method_read, {OperandKind::handle}},

    {"RuntimeModule", "GetDefinedTypes", HookAction::log_module, Event::types_listed, {OperandKind::module}},
    {"RuntimeModule", "GetTypes", HookAction::log_module, Event::types_listed, {OperandKind::module}},
    make_assembly_hook("GetExportedTypes", Event::exported_types_listed),
    make_assembly_hook("GetTypeCore", Event::type_requested, {OperandKind::text_argument, "typeName"}),
    {"RuntimeAssembly", "GetManifestResourceStream", HookAction::log_resource_request, Event::resource_requested,
     {OperandKind::assembly}, {OperandKind::text_argument, "name"}},
    make_assembly_hook("GetManifestResourceInfo", Event::resource_requested, {OperandKind::text_argument, "resourceName"}),
    make_assembly_hook("GetManifestResourceNames", Event::resources_listed),
    make_assembly_hook("GetReferencedAssemblies", Event::references_listed),
    make_assembly_hook("GetCustomAttributesData", Event::attributes_requested),
    make_assembly_hook("GetCustomAttributes", Event::attributes_requested, {OperandKind::to_string_argument, "attributeType"}),
    make_assembly_hook("GetCustomAttributes", Event::attributes_requested, {OperandKind::unused_argument, "inherit"}),
    make_assembly_hook("IsDefined", Event::attributes_requested, {OperandKind::to_string_argument, "attributeType"}),
    {"AssemblyExtensions", "TryGetRawMetadata", HookAction::log_text, Event::metadata_read,
     {}, {OperandKind::to_string_argument, "assembly"}},
    {"AssemblyLoadContext", "OnAssemblyResolve", HookAction::log_text, Event::assembly_not_found,
     {}, {OperandKind::text_argument, "assemblyFullName"}},

    // Much code gets an AssemblyName, but little reads its version. A load by name does.
    make_assembly_hook("get_FullName", Event::version_read),
    make_version_hook("get_Version"),
    make_version_hook("get_FullName"),
    make_version_hook("set_Name", {OperandKind::unused_argument, "value"}),
    {"RuntimeType", "get_FullName", HookAction::log_full_name, Event::version_read, {OperandKind::handle}},
    {"RuntimeType", "get_AssemblyQualifiedName", HookAction::log_qualified_name, Event::version_read, {OperandKind::handle}},
    {"RuntimeType", "get_GUID", HookAction::log_qualified_name, Event::version_read, {OperandKind::handle}},

    {"StackFrame", "GetFileLineNumber", HookAction::log_text, Event::line_number_read},
    {"Environment", "GetEnvironmentVariableCore", HookAction::log_text, Event::variable_read,
     {}, {OperandKind::text_argument, "variable"}},
    {"Environment", "GetEnvironmentVariables", HookAction::log_text, Event::environment_listed},
};

// The following hooks only narrow dependencies. If one of a group cannot be installed, entire resources or
// directories count.

// These are below the cache of a resource set, so their events count whatever their origin.
constexpr Hook k_resource_hooks[] = {
    {"ResourceReader", "FindPosForResource", HookAction::log_resource_read, Event::resource_key_read,
     {OperandKind::resource_data_offset}, {OperandKind::text_argument, "name"}},
    {"ResourceReader", "AllocateStringForNameIndex", HookAction::log_resource_read, Event::resource_set_listed,
     {OperandKind::resource_data_offset}},
    {"ResourceEnumerator", "MoveNext", HookAction::log_resource_read, Event::resource_set_listed,
     {OperandKind::resource_data_offset}},
    // A custom ResourceSet may read the stream itself.
    {"ResourceManager", ".ctor", HookAction::log_resource_read, Event::resource_set_listed,
     {}, {OperandKind::unused_argument, "usingResourceSet"}},
};
// The type that opens the streams of ResourceManager.
constexpr std::string_view k_resource_loader_type = "ManifestBasedResourceGroveler";

// A search keeps its options and its filter, which code can change before it iterates the result. If one of
// these hooks cannot be installed, those on the searches are omitted.
constexpr Hook k_search_change_hooks[] = {
    {"EnumerationOptions", "set_RecurseSubdirectories", HookAction::log_recursion_change, Event::search_modified,
     {}, {OperandKind::number_argument, "value"}},
    {"FileSystemEnumerable`1", "set_ShouldIncludePredicate", HookAction::log_filter_change, Event::search_modified},
};

// Each of these methods opens the directory once and sets the filter once before it returns.
constexpr Hook k_search_hooks[] = {
    make_search_hook("UserFiles"), make_search_hook("UserDirectories"), make_search_hook("UserEntries"),
    make_search_hook("FileInfos"), make_search_hook("DirectoryInfos"), make_search_hook("FileSystemInfos"),
};
// clang-format on

// Precompiled callers of a hooked method may bypass the hook. These types are searched for such callers.
constexpr std::string_view k_caller_types[] = {"RuntimeType",        "RuntimeAssembly", "RuntimeModule",
                                               "AssemblyName",       "Delegate",        "Environment",
                                               "RuntimeResourceSet", "Directory",       "DirectoryInfo"};

} // namespace td::trace_log
