#pragma once

#include "api_usage.hpp"
#include "dependency_closure.hpp"
#include "registration_code.hpp"

namespace td::analysis {

// The inputs that the steps of analyze_startup share.
struct StartupContext {
  const std::vector<LogEntry>& entries;
  BuildOutput& build;
  LoadedAssemblies& assemblies;
  const DependencyClosure& types; // Only resolves names and ancestors.
  ApiUsage usage;
  // The code of each executed method with TypeUsage::registration.
  std::map<Definition, const RegistrationCode*> methods;

  std::ptrdiff_t count_events(Event event) const {
    return std::ranges::count(entries, event, &LogEntry::event);
  }
  bool has_event(Event event) const { return count_events(event) > 0; }
  // Returns the assemblies whose types a known scanner listed.
  std::set<LoadedAssembly*> list_scanned_assemblies() const {
    std::set<LoadedAssembly*> scanned;
    for (const LogEntry& entry : entries) {
      if (entry.event == Event::types_listed && entry.is_by_scanner) {
        scanned.insert(assemblies.find_assembly(entry));
      }
    }
    scanned.erase(nullptr);
    return scanned;
  }
};

// What one step found out about services or routes.
struct StartupPart {
  // Markers without checksums for the results that the class used.
  std::set<Dependency> used_results;
  // The types whose members the framework read only in order to compute the result.
  std::set<Definition> inspected_types;
  // Is equal in two processes that ran the same startup.
  Hash identity = 0;
  bool is_observed = false; // The process built a container, or routed a request.
};

// What analyze_entities found out about the models of EF Core.
struct ModelPart {
  // Markers without checksums. Empty if any change of a model must select the class.
  std::set<Dependency> used_results;
  // The methods with a builder whose statements the result covers, and the constructors of the contexts.
  std::set<Definition> methods;
  // The types whose declarations the result covers, and the contexts. Both include their base types.
  std::set<Definition> entity_types;
  std::set<Definition> context_types;
  // Those of the entity types that the class used. If their members change, no canary can skip it.
  std::set<Definition> used_types;
  bool has_functions = false; // The attributes of a context's methods may configure database functions.
  // The keys of the executed methods that affect only a model or new objects.
  std::set<Hash> pure_methods;
};

// These add to the services and to the endpoints of `result`, and to its progress.
StartupPart analyze_services(const StartupContext& context, StartupResult& result);
StartupPart analyze_routes(const StartupContext& context, StartupResult& result);

// Returns the DependencyKind::startup_input markers for those of `dependencies` that qualify.
std::vector<Dependency> find_startup_inputs(const StartupContext& context, const StartupPart& services,
                                            const StartupPart& routes, const ModelPart& model,
                                            const std::vector<Dependency>& dependencies);

} // namespace td::analysis
