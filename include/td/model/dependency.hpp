#pragma once

#include "td/base/hash.hpp"

#include <compare>
#include <cstdint>
#include <string>

namespace td {

// Maps store these numbers, and the way each kind's checksum is computed is part of the map format too. The
// order has no meaning: use the predicates below. dependency_detail.hpp defines the types of `detail`.
enum class DependencyKind : std::uint8_t {
  none = 0,

  // Parts of the first-party assembly at `path`. `key` identifies a method or type, and `name` is its
  // display name.
  method = 1,      // The declaration and IL of a method. `detail` is a MethodDetail.
  blocks = 2,      // The basic blocks of a method that ran. `detail` is a BlocksDetail.
  declaration = 3, // All that reflection shows of a method that was referenced but need not have run.
  type_layout = 4, // The attributes of a type and all that determines its layout, casts and initialization.
  members = 5,     // A type's members of one kind, or those with one name. `detail` is a MembersDetail.
  dispatch = 6,    // The virtual methods of a type. `detail` is a DispatchDetail.
  assembly = 7,    // Non-descriptive attributes, type forwarders, entry point and module initializer.
  version = 8,     // The versions of the assembly. `detail` is a VersionDetail.
  hooks = 9,       // The types and methods that a test framework runs around every class.
  types = 10,      // The list of all types.
  exported_types = 11, // The list of public types.
  type_name = 12,      // The types that a lookup of `name` returns, if any.
  resource = 13,       // The manifest resource `name`.
  resources = 14,      // The list of manifest resources.
  references = 15,     // The list of referenced assemblies.
  content = 16,        // All metadata, IL and resources.
  links = 17,          // Unresolved references and unimplemented abstract methods.
  description = 18,    // The descriptive attribute `name`, such as the title, or all of them if it is empty.
  statics = 19,        // The initialization of a type's static fields. `detail` is a StaticsDetail.
  // The compiler-generated types and members in the type `key`, or in the assembly if `key` is 0. `detail` is
  // a GeneratedMembersDetail.
  generated_members = 20,
  source_lines = 21, // The file and the line numbers of the method `key`, as a stack trace shows them.

  // Properties of the file or directory at `path`.
  file = 32,      // Its content, or that it is a directory or absent.
  presence = 33,  // Only whether it exists.
  directory = 34, // The names of its entries.
  scratch = 35,   // The class created it, so it must be absent or unmodified. `detail` is a ScratchDetail.
  package_asset = 36, // The assets that a deps.json file resolves the file name `name` to.
  loadable = 37,      // All that determines whether an XML documentation file loads.

  // Parts of the configuration file or static web asset manifest at `path`, which only its library read.
  keyed_file = 40,       // All that determines whether it loads, and all that may affect any lookup.
  file_entry = 41,       // The configuration value or the asset `name`.
  file_section = 42,     // The children of the configuration section or the asset directory `name`.
  section_presence = 43, // Only whether the configuration section `name` has children.
  import_map = 44,       // The JavaScript assets.

  // Parts of td's environment. `path` is empty. Only the presence of a secret counts.
  variable = 48,              // The environment variable `name`.
  configuration_key = 49,     // The variables that IConfiguration maps to the key `name`.
  configuration_section = 50, // The names of the variables that it maps below the section `name`.
  environment = 51,           // All variables except those of the CI system and the shell session.
  program = 52,               // The content of the program that PATH resolves `name` to.

  // Sets of repository files from which an untraced process may have been built or configured.
  unaccounted_files = 56, // The files that are neither a project's source nor documentation.
  // The files of the project `name` and of its references. If `name` is empty, the files that a project
  // outside the solution may reference.
  project_sources = 57,

  // Markers, which are always valid. `key` identifies the shared state, and `name` is its display name.
  state_read = 64,
  state_write = 65, // `detail` is a StateWriteDetail.
  file_write = 66,  // The class left the file at `path` created, modified or removed.
  // The class read an assembly version. `key` is Checkout::version_settings, which substitutes for the
  // version before a build.
  version_settings = 67,

  // Markers for the startup of an application; see startup.hpp.
  startup = 68, // Traces with the same `key` ran the same registration code with the same result.
  // The dependency whose hash_dependency is `key` can affect the class only through the startup's result,
  // provided that its guard still has `checksum`. The guard covers the part of it that has other effects.
  startup_input = 69,
  // The parts of the startup's result that the class used. Only a canary can compute their checksums.
  service = 70,          // The registrations of the service type `name`, if any.
  service_presence = 71, // Only whether the service type `name` is registered.
  all_services = 72,
  route = 73, // The endpoints that may match a request. `detail` is a result of encode_request_path.
  all_routes = 74,
  controller_routes = 75, // The actions of the controllers named `name`, to which a link was generated.
  entity_type = 76,       // The mapping, the relationships and the seed data of the entity type `name`.
  all_entity_types = 77,

  // A marker for coverage reports: what ran of one type at `path`. See analysis/covered_code.hpp.
  covered_code = 80,
};

// The source from which the checksum of a dependency is computed.
enum class DependencyCategory : std::uint8_t { unknown, assembly, file, environment, repository, marker };

// Returns the category of `kind`, or `unknown` for a number that this version of td does not define.
constexpr DependencyCategory get_category(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::method:
  case DependencyKind::blocks:
  case DependencyKind::declaration:
  case DependencyKind::type_layout:
  case DependencyKind::members:
  case DependencyKind::dispatch:
  case DependencyKind::assembly:
  case DependencyKind::version:
  case DependencyKind::hooks:
  case DependencyKind::types:
  case DependencyKind::exported_types:
  case DependencyKind::type_name:
  case DependencyKind::resource:
  case DependencyKind::resources:
  case DependencyKind::references:
  case DependencyKind::content:
  case DependencyKind::links:
  case DependencyKind::description:
  case DependencyKind::statics:
  case DependencyKind::generated_members:
  case DependencyKind::source_lines:
    return DependencyCategory::assembly;
  case DependencyKind::file:
  case DependencyKind::presence:
  case DependencyKind::directory:
  case DependencyKind::scratch:
  case DependencyKind::package_asset:
  case DependencyKind::loadable:
  case DependencyKind::keyed_file:
  case DependencyKind::file_entry:
  case DependencyKind::file_section:
  case DependencyKind::section_presence:
  case DependencyKind::import_map:
    return DependencyCategory::file;
  case DependencyKind::variable:
  case DependencyKind::configuration_key:
  case DependencyKind::configuration_section:
  case DependencyKind::environment:
  case DependencyKind::program:
    return DependencyCategory::environment;
  case DependencyKind::unaccounted_files:
  case DependencyKind::project_sources:
    return DependencyCategory::repository;
  case DependencyKind::state_read:
  case DependencyKind::state_write:
  case DependencyKind::file_write:
  case DependencyKind::version_settings:
  case DependencyKind::startup:
  case DependencyKind::startup_input:
  case DependencyKind::service:
  case DependencyKind::service_presence:
  case DependencyKind::all_services:
  case DependencyKind::route:
  case DependencyKind::all_routes:
  case DependencyKind::controller_routes:
  case DependencyKind::entity_type:
  case DependencyKind::all_entity_types:
  case DependencyKind::covered_code:
    return DependencyCategory::marker;
  case DependencyKind::none:
    break;
  }
  return DependencyCategory::unknown;
}

// Returns true if `kind` is a part of a first-party assembly, so that its checksum needs a build.
constexpr bool is_assembly_kind(DependencyKind kind) {
  return get_category(kind) == DependencyCategory::assembly;
}

// Returns true if `kind` is a property of a file or directory.
constexpr bool is_file_kind(DependencyKind kind) {
  return get_category(kind) == DependencyCategory::file;
}

// Returns true if `kind` is a part of a keyed file. A trace with such a dependency also has one of
// DependencyKind::keyed_file with the same path.
constexpr bool is_keyed_kind(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::keyed_file:
  case DependencyKind::file_entry:
  case DependencyKind::file_section:
  case DependencyKind::section_presence:
  case DependencyKind::import_map:
    return true;
  default:
    return false;
  }
}

// Returns true if a dependency of `kind` only carries information and is always valid.
constexpr bool is_marker(DependencyKind kind) {
  return get_category(kind) == DependencyCategory::marker;
}

// Returns true if `kind` is a part of the result of an application's startup.
constexpr bool is_startup_result_kind(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::service:
  case DependencyKind::service_presence:
  case DependencyKind::all_services:
  case DependencyKind::route:
  case DependencyKind::all_routes:
  case DependencyKind::controller_routes:
  case DependencyKind::entity_type:
  case DependencyKind::all_entity_types:
    return true;
  default:
    return false;
  }
}

// Returns true if `kind` covers IL that ran.
constexpr bool is_code_kind(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::method:
  case DependencyKind::blocks:
    return true;
  default:
    return false;
  }
}

// Returns true if `kind` covers the IL or the declaration of the method `key`.
constexpr bool is_method_kind(DependencyKind kind) {
  return is_code_kind(kind) || kind == DependencyKind::declaration;
}

// Returns true if `kind` covers a part of the type `key`.
constexpr bool is_type_kind(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::type_layout:
  case DependencyKind::statics:
  case DependencyKind::members:
  case DependencyKind::dispatch:
    return true;
  default:
    return false;
  }
}

// Returns true if `kind` covers a method, or the layout, members or virtual methods of a type.
constexpr bool is_definition_kind(DependencyKind kind) {
  switch (kind) {
  case DependencyKind::type_layout:
  case DependencyKind::members:
  case DependencyKind::dispatch:
    return true;
  default:
    return is_method_kind(kind);
  }
}

// One input that a test process read, with its checksum at that time.
struct Dependency {
  DependencyKind kind{};
  // "out/NAME" in the output directory of the test project, otherwise "repo/NAME". A path outside the
  // repository is relative to the directory that its prefix names: "parent/" (of the repository), "home/",
  // "temp/" or "absolute/".
  std::string path;
  Hash key = 0;
  std::string name;
  std::string detail; // Encoded and decoded only by the types in dependency_detail.hpp.
  Hash checksum = 0;

  auto operator<=>(const Dependency&) const = default;
};

// The checksums of DependencyKind::presence. `k_absent` means the same for every kind.
constexpr Hash k_absent = 0;
constexpr Hash k_is_file = 1;
constexpr Hash k_is_directory = 2;
// The class itself removed the file, so the content that it read is unknown. The dependency is never valid.
constexpr Hash k_was_removed = 3;

// The prefixes of Dependency::path inside the checkout.
constexpr std::string_view k_in_output = "out/";
constexpr std::string_view k_in_repository = "repo/";

// The `key` of the state that every class reads, such as the default culture and the current directory.
constexpr Hash k_process_state = 1;

// Returns the XXH3 hash of all fields of `dependency`.
inline Hash hash_dependency(const Dependency& dependency) {
  return Hasher()
      .add(static_cast<Hash>(dependency.kind))
      .add(dependency.path)
      .add(dependency.key)
      .add(dependency.name)
      .add(dependency.detail)
      .add(dependency.checksum)
      .finish();
}

} // namespace td
