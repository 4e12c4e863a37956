#include "td/analysis/startup.hpp"

#include "entities/entity_analysis.hpp"
#include "library_usage.hpp"
#include "startup_context.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

namespace {

bool is_startup_known(const std::vector<LogEntry>& entries, const ApiUsage& usage) {
  const auto has_event = [&](Event event) {
    return std::ranges::count(entries, event, &LogEntry::event) > 0;
  };
  // Precompiled code may have bypassed a hook.
  const bool is_consistent =
      (has_event(Event::endpoint_added) || !has_event(Event::asset_endpoint_requested)) &&
      (has_event(Event::service_registered) || !has_event(Event::service_requested));
  return is_consistent && !usage.has_unknown_scanner_version &&
         !usage.has_usage(TypeUsage::other_container) && !has_event(Event::hooks_missing) &&
         are_libraries_hooked(entries,
                              {trace_log::k_container_module, trace_log::k_descriptor_module,
                               trace_log::k_routing_module, trace_log::k_mvc_module,
                               trace_log::k_api_explorer_module},
                              trace_log::k_min_startup_version);
}

// Returns the keys of the executed methods that only register, and of those that initialize the class of
// lambdas without captures.
std::set<Hash> find_registration_methods(const StartupContext& context) {
  std::set<Hash> keys;
  for (auto& [path, loaded] : context.assemblies.by_path) {
    const Metadata& metadata = loaded.assembly->get_metadata();
    for (const auto& [method, hit_flags] : loaded.executed) {
      const auto code = context.methods.find({&loaded, method});
      if (code != context.methods.end()
              ? code->second->is_registration_only && !code->second->registrations.empty()
              : get_member_name(metadata, method).starts_with('.') &&
                    get_type_name(metadata, get_declaring_type(metadata, method)) == "<>c") {
        keys.insert(loaded.assembly->get_token_hasher().get_method_key(method));
      }
    }
  }
  return keys;
}

// Returns the hash of the executed registration code and of the scanned assemblies. The models have their own
// identity.
Hash hash_startup_code(const std::vector<Dependency>& dependencies, const std::vector<Dependency>& inputs) {
  std::set<Hash> input_hashes;
  for (const Dependency& input : inputs) {
    if (input.detail != k_model_input) {
      input_hashes.insert(input.key);
    }
  }
  Hash sum = 0;
  for (const Dependency& dependency : dependencies) {
    const bool is_shared = is_code_kind(dependency.kind) || dependency.kind == DependencyKind::types ||
                           dependency.kind == DependencyKind::exported_types ||
                           dependency.kind == DependencyKind::description;
    if (const Hash hash = is_shared ? hash_dependency(dependency) : 0; input_hashes.contains(hash)) {
      sum += hash;
    }
  }
  return sum;
}

void add_startup_markers(BuildOutput& build, const std::vector<LogEntry>& entries, Observation& observation) {
  DependencyCollector ignored_dependencies(build);
  LoadedAssemblies assemblies(entries, ignored_dependencies);
  const DependencyClosure types(assemblies.list_assemblies(),
                                Deployment(entries, build.get_test_assembly().parent_path()),
                                ignored_dependencies);
  StartupContext context{entries, build, assemblies, types, find_api_usage(entries, assemblies)};
  if (!is_startup_known(entries, context.usage)) {
    return;
  }
  RegistrationParser parser(build);
  for (const Definition method : context.usage.get_methods(TypeUsage::registration)) {
    context.methods.emplace(method, &parser.parse_method(method.owner->path, method.token));
  }

  StartupResult result;
  StartupPart services = analyze_services(context, result);
  StartupPart routes = analyze_routes(context, result);
  ModelPart model = analyze_entities(context, result);
  observation.registration_methods = find_registration_methods(context);
  observation.registration_methods.merge(model.pure_methods);
  observation.startup = result;
  std::vector<Dependency>& dependencies = observation.dependencies;
  std::vector<Dependency> markers = find_startup_inputs(context, services, routes, model, dependencies);
  if (markers.empty()) {
    return;
  }
  const Hash identity = Hasher()
                            .add(result.progress)
                            .add(services.identity)
                            .add(routes.identity)
                            .add(hash_startup_code(dependencies, markers))
                            .finish();
  markers.push_back({.kind = DependencyKind::startup, .key = identity});
  services.used_results.merge(routes.used_results);
  services.used_results.merge(model.used_results);
  for (Dependency marker : services.used_results) {
    marker.checksum = result.compute_checksum(marker);
    markers.push_back(std::move(marker));
  }
  dependencies.insert(dependencies.end(), markers.begin(), markers.end());
  std::ranges::sort(dependencies);
}

} // namespace

void analyze_startup(BuildOutput& build, const std::vector<LogEntry>& entries, Observation& observation) {
  if (!observation.untraceable_reason.empty() || observation.has_read_il ||
      std::ranges::none_of(entries, [](const LogEntry& entry) {
        return entry.event == Event::service_registered || entry.is_by_scanner;
      })) {
    return;
  }
  try {
    add_startup_markers(build, entries, observation);
  } catch (const std::exception&) {
    observation.startup.reset(); // Without markers, any change of the startup selects the class.
  }
}

} // namespace td::analysis
