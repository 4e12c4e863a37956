#pragma once

#include "loaded_assemblies.hpp"
#include "rules/library_rule.hpp"

namespace td::analysis {

// What the loaded packages and the executed first-party methods of a process can do with the startup's
// result, in ways that the log does not show.
struct ApiUsage {
  std::set<TypeUsage> package_usages;
  // The executed methods that refer to a type or member with each usage.
  std::map<TypeUsage, std::set<Definition>> methods;
  // The names of the type definitions that first-party code compares with ServiceDescriptor.ServiceType.
  std::set<std::string> inspected_services;
  bool inspects_all_services = false;
  // A route parameter may match another text than the value that it requires.
  bool has_parameter_transformer = false;
  // The scanners among the loaded modules.
  std::vector<const Scanner*> scanners;
  bool has_unknown_scanner_version = false;

  bool has_usage(TypeUsage usage) const { return package_usages.contains(usage) || methods.contains(usage); }
  std::set<Definition> get_methods(TypeUsage usage) const {
    return methods.contains(usage) ? methods.at(usage) : std::set<Definition>();
  }
};

ApiUsage find_api_usage(const std::vector<LogEntry>& entries, const LoadedAssemblies& assemblies);

} // namespace td::analysis
