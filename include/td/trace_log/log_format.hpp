#pragma once

// The format of the file in which the tracer logs what a test process does. td creates the file and passes
// its path in TD_TRACE. The host and all its children map it and append to it, so their events have one
// order, and a killed process loses none. It contains a LogHeader, the settings (log_settings.hpp) and then
// the records.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace td::trace_log {

constexpr const char* k_log_variable = "TD_TRACE";
constexpr const char* k_library_name = "libtd_tracer.so";
// The file is sparse, so only the pages that are written take disk space.
constexpr std::size_t k_log_size = std::size_t{1} << 29;

constexpr char k_field_separator = '\x1F';

// A host starts up while another host's tests run, and waits at the start barrier before it runs any user
// code.
enum class BarrierState : std::uint32_t { open, closed, waiting };

struct LogHeader {
  // The offset of the next record. If it exceeds the file size, events were lost.
  std::atomic<std::uint64_t> end_offset;
  std::atomic<std::uint32_t> module_count;
  std::atomic<BarrierState> barrier_state;
  // The process that last arrived at the start barrier.
  std::atomic<std::int32_t> host_process_id;
  std::uint32_t use_probes;
  // The encoded settings lie between the header and this offset.
  std::uint32_t first_record_offset;
  std::uint32_t reserved;
};

enum class Event : std::uint8_t {
  unfinished, // The writer was killed before it performed the operation that it was logging.
  // `number` is a process id.
  process_started,
  program_requested, // An exec: the new program is traced only if process_started follows.
  program_spawned,   // A spawn, which may be logged after the child's process_started.
  program_failed,
  runtime_loaded,
  profiler_attached,
  argument_passed, // Text: one command-line argument.
  binary_loaded,   // Text: the path of a native program or library. `detail` is 1 for a program.
  untraced_call,   // Text: the name of a function or system call whose effects cannot be observed.

  // `module` is the number given in module_loaded, and `number` is a token.
  hooks_missing, // This runtime could not be instrumented, so reflection is not logged.
  module_loaded, // Text: the path. Without one, `detail` is 1 if it was loaded from bytes, 0 if emitted.
  method_compiled,
  method_probed, // Text: a byte per block, set when the block is entered.
  // Text: the flags of the method's assembly::ProbeLayout. If method_probed follows, that has those of the
  // blocks. `caller` is the size of the original IL.
  method_covered,
  method_read,
  method_resolved, // Reflection created an object for the method from a handle, without listing members.
  field_resolved,  // The same for a field. `number` is the token of its type.
  // Native runtime code searched the methods of the type, its bases and its interfaces. Text: the name, if
  // any.
  all_methods_listed,
  metadata_read,    // Text: the full name of an assembly whose raw metadata was returned.
  line_number_read, // A stack frame's line was read. Its method is logged as method_resolved.
  type_loaded,
  members_listed, // `detail` is MemberList::to_byte() and k_ignore_case_bit. Text: the name, if any.
  types_listed,
  exported_types_listed,
  type_requested,     // Text: the name.
  resource_requested, // Text: the name.
  // Replaces resource_requested if ResourceManager is the caller and the next two events are logged.
  resource_set_requested,
  // For these two, `number` is the offset of the data section in the .resources file, and `module` is 0.
  resource_key_read,   // Text: the key.
  resource_set_listed, // If `number` is 0, any set may have been read entirely.
  resources_listed,
  references_listed,
  attributes_requested, // Assembly attributes were queried. Text: their type name, empty for all.
  type_initialized,     // Initialization was requested explicitly, without a use of a field.
  assembly_not_found,   // Text: the name.
  // If `module` is 0, it covers each assembly whose name is a suffix of the text, or has the text as a
  // suffix. An empty text covers all assemblies.
  version_read,
  // Text: an absolute path. `detail` is 1 if it existed.
  file_read,
  file_opened_or_created,
  file_probed,
  file_replaced,
  file_modified, // The file was modified or removed, without being read.
  tree_listed,   // The directory and all directories below it.
  directory_listed,
  // One directory_listed follows, whose entries are filtered. Text: the path, a zero byte and the expression.
  directory_searched,
  search_modified,      // Recursion was turned on, or a filter was replaced, possibly for any earlier search.
  system_path_accessed, // Managed code used a path in an ignored directory, which is not a dependency.
  // Text: a port or a socket's path.
  listened,
  connected,
  variable_read, // Text: the name. `detail` is 1 if native code read it.
  environment_listed,

  // All hooks in library_hook_table.hpp for `module` are installed. `number` is its major version.
  library_hooked,
  // These come from those hooks, and `detail` is a Receiver.
  configuration_provider_created, // Text: the prefix of the environment variables.
  configuration_file_loaded,      // Text: the path that the provider passes to its file provider.
  configuration_key_read,         // Text: the key.
  configuration_section_listed,   // Text: the section path.
  configuration_section_tested,   // The same, but the binder only tests whether the list is empty.
  configuration_data_read,        // The provider's dictionary was accessed other than by key or section.
  file_size_read,                 // Text: the path of a file provider's file.
  asset_file_requested,           // Text: a path below the web root.
  asset_directory_listed,         // Text: a path below the web root.
  asset_endpoint_requested,       // Text: the path of a request, or the route or label of an asset.
  endpoints_grouped,              // The routes of an endpoint data source got a prefix.
  asset_endpoints_listed,
  import_map_rendered,
  resource_collection_mapped, // Blazor created an endpoint that serves the list of all assets.

  // `module` is a watched library, and `number` is the token of its method that is about to run.
  watched_method_compiled,

  // These come from the hooks in library_hook_table.hpp too. k_field_separator separates the parts of a text,
  // and types have the format of Type.ToString.
  service_registered, // Text: the service type and the implementation type. `number` identifies the
                      // container.
  container_used,     // The container `number` was built, and received its first request.
  services_validated,
  service_requested,   // Text: the service whose constructor needs it, if any, and the service type.
  service_constructed, // Text: a service type and the implementation type whose constructor was chosen.
  service_tested,      // Text: a service type.
  services_listed,     // A descriptor was read other than by a registration or by the container.
  // Text: the route template, the same with its required values substituted, and the display name.
  endpoint_added,
  // Text: the prefix of the route group, the template, and the type and name of the handler method.
  handler_mapped,
  link_requested, // Endpoints were looked up by route values. Logged each time.
  link_resolved,  // That lookup found an endpoint. Logged each time.
  // Text: the template with its required values, the display name, and the route name and the controller that
  // were requested.
  endpoint_linked,
  endpoints_listed, // Endpoints or actions were looked up other than by a request's path.
  view_requested,   // Text: the path of a Razor view or page, which need not exist.
  pages_listed,     // Razor pages were looked up by route values, for a request.

  // These come from the hooks on EF Core.
  model_started, // Logged each time.
  // A model passed validation. Text: the types of the context and the validator, and the model's debug view.
  // Logged each time.
  model_built,
  model_event_raised,      // Text: the code of a diagnostic event that concerns the model.
  entity_type_used,        // A query or a tracked entity has an entity type. Text: its display name.
  schema_created,          // Text: the type of the context, or of the provider's database creator.
  migrations_applied,      // Text: the target migration, if any.
  entity_exception_thrown, // EF Core was on the stack when an exception was thrown. Text: its message.
};

// Returns true if Record::number is a process id for `event`.
constexpr bool is_process_event(Event event) {
  switch (event) {
  case Event::process_started:
  case Event::program_requested:
  case Event::program_spawned:
  case Event::program_failed:
  case Event::runtime_loaded:
  case Event::profiler_attached:
  case Event::argument_passed:
  case Event::binary_loaded:
    return true;
  default:
    return false;
  }
}

// Returns true if `event` is an operation on the path in the text of its record.
constexpr bool is_file_event(Event event) {
  switch (event) {
  case Event::file_read:
  case Event::file_opened_or_created:
  case Event::file_probed:
  case Event::file_replaced:
  case Event::file_modified:
  case Event::tree_listed:
  case Event::directory_listed:
    return true;
  default:
    return false;
  }
}

// The class of the object on which a hooked library method was called.
enum class Receiver : std::uint8_t {
  other,
  environment_provider, // Includes derived classes, unlike the following.
  json_provider,
  configuration, // The library's implementations of IConfiguration.
  asset_data_source,
};

// Identifies on whose behalf an event occurred.
enum class Origin : std::uint8_t {
  user,            // User code or a library that it calls. Also used whenever that cannot be ruled out.
  runner,          // The test framework or its host.
  loader,          // The runtime, while it probes for assemblies and its configuration.
  incidental,      // The stack-trace reader or a file watcher.
  watched_library, // A module with ModuleRole::watched_library, on behalf of user code.
  scanner,         // A module with ModuleRole::scanner. The reader converts it to LogEntry::is_by_scanner.
};

struct Record {
  std::uint32_t size; // Includes the text that follows. The next record starts at a multiple of 4.
  Event event;
  Origin origin;
  std::uint16_t detail;
  std::uint32_t module;
  std::uint32_t number;
  // The module of the innermost managed frame whose role is not ModuleRole::runtime. For types_listed, the
  // first-party module on whose behalf the types are scanned.
  std::uint32_t caller;
};

} // namespace td::trace_log
