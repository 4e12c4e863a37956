#include "startup_context.hpp"
#include "td/base/text.hpp"

namespace td::analysis {

using trace_log::get_field;

namespace {

constexpr std::string_view k_enumerable_prefix = "System.Collections.Generic.IEnumerable`1[";

// The service type and the implementation type of each descriptor, in the order of registration.
using Container = std::vector<std::pair<std::string_view, std::string_view>>;

// Type.ToString does not distinguish a type parameter from a type in the global namespace.
bool may_be_open_generic(std::string_view type_name) {
  const std::size_t start = type_name.find('[');
  return start != std::string_view::npos &&
         type_name.find_first_of(".[+", start + 1) == std::string_view::npos;
}

bool is_internal_container(const StartupContext& context, const Container& container) {
  const auto is_internal = [](const auto& descriptor) {
    return std::ranges::any_of(get_library_rules(), [&](const LibraryRule* rule) {
      return rule->is_internal_service(descriptor.first);
    });
  };
  const auto is_first_party = [&](const auto& descriptor) {
    return !context.types.find_types(get_definition_name(descriptor.first)).empty() ||
           !context.types.find_types(get_definition_name(descriptor.second)).empty();
  };
  return std::ranges::any_of(container, is_internal) && std::ranges::none_of(container, is_first_party);
}

// Maps each distinct container to true if it was built successfully.
std::map<Container, bool> read_containers(const StartupContext& context) {
  std::map<std::uint32_t, std::pair<Container, bool>> by_number;
  for (const LogEntry& entry : context.entries) {
    if (entry.event == Event::service_registered) {
      by_number[entry.number].first.emplace_back(get_field(entry, 0), get_field(entry, 1));
    } else if (entry.event == Event::container_used) {
      by_number[entry.number].second = true;
    }
  }
  std::map<Container, bool> containers;
  for (const auto& [number, container] : by_number) {
    containers[container.first] |= container.second;
  }
  std::erase_if(containers, [&](const auto& entry) { return is_internal_container(context, entry.first); });
  return containers;
}

void add_checksums(const std::map<std::string_view, Hasher>& hashers, StartupResult::Checksums& checksums) {
  for (const auto& [name, hasher] : hashers) {
    checksums[std::string(name)] += hasher.finish();
  }
}

void add_container(const Container& container, StartupResult& result) {
  std::map<std::string_view, Hasher> services;
  std::map<std::string_view, Hasher> definitions;
  // A collection interleaves the closed and the open descriptors of its element type.
  std::map<std::string_view, Hash> open_counts;
  for (const auto& [service, implementation] : container) {
    const std::string_view definition = get_definition_name(service);
    services[service].add(implementation).add(open_counts[definition]);
    definitions[definition].add(service).add(implementation);
    if (may_be_open_generic(service)) {
      services[definition].add(service).add(implementation);
      ++open_counts[definition];
    }
  }
  add_checksums(services, result.services);
  add_checksums(definitions, result.service_definitions);
}

// The statements cover what the log omits: lifetimes, keys, factories and instances.
void add_statements(const Definition& method, const RegistrationCode& code, StartupResult& result) {
  const Hash method_key = method.owner->assembly->get_token_hasher().get_method_key(method.token);
  std::map<std::string_view, Hasher> statements;
  std::map<std::string_view, Hasher> keyed_statements;
  for (const Registration& registration : code.registrations) {
    if (registration.kind != Registration::Kind::route) {
      statements[registration.type_name].add(method_key).add(registration.checksum);
    }
    if (registration.kind == Registration::Kind::keyed_service) {
      keyed_statements[registration.type_name].add(registration.checksum);
    }
  }
  add_checksums(statements, result.service_statements);
  add_checksums(keyed_statements, result.keyed_service_statements);
}

// Returns the services that were requested directly, and those that their constructors need.
std::set<std::string_view> find_requested_services(const std::vector<LogEntry>& entries) {
  std::multimap<std::string_view, std::string_view> requests;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::service_requested) {
      requests.emplace(get_field(entry, 0), get_field(entry, 1));
    }
  }
  std::set<std::string_view> services;
  for (std::vector<std::string_view> pending{""}; !pending.empty();) {
    const std::string_view service = pending.back();
    pending.pop_back();
    if (!services.insert(service).second) {
      continue;
    }
    if (service.starts_with(k_enumerable_prefix)) {
      pending.push_back(
          service.substr(k_enumerable_prefix.size(), service.size() - k_enumerable_prefix.size() - 1));
    }
    for (auto [request, end] = requests.equal_range(service); request != end; ++request) {
      pending.push_back(request->second);
    }
  }
  services.erase("");
  return services;
}

// Returns the implementation types whose constructors were chosen only for services that were not requested.
std::set<Definition> find_validated_types(const StartupContext& context,
                                          const std::set<std::string_view>& requested) {
  std::map<std::string_view, bool> is_requested;
  for (const LogEntry& entry : context.entries) {
    if (entry.event == Event::service_constructed) {
      is_requested[get_definition_name(get_field(entry, 1))] |= requested.contains(get_field(entry, 0));
    }
  }
  std::set<Definition> types;
  for (const auto& [name, is_used] : is_requested) {
    if (!is_used) {
      std::ranges::copy(context.types.find_types(name), std::inserter(types, types.end()));
    }
  }
  return types;
}

} // namespace

StartupPart analyze_services(const StartupContext& context, StartupResult& result) {
  const std::set<std::string_view> requested = find_requested_services(context.entries);
  const std::map<Container, bool> containers = read_containers(context);
  StartupPart part{.inspected_types = find_validated_types(context, requested),
                   .is_observed = !containers.empty()};
  Hasher progress;
  progress.add(containers.size())
      .add(requested.contains("Microsoft.Extensions.Hosting.IHostedService") ? 1 : 0);
  Hash built_count = 0;
  for (const auto& [container, is_built] : containers) {
    add_container(container, result);
    built_count += is_built ? 1 : 0;
  }
  result.progress += progress.add(built_count).finish();
  for (const auto& [method, code] : context.methods) {
    add_statements(method, *code, result);
  }
  part.identity = result.compute_checksum({.kind = DependencyKind::all_services}) +
                  (context.has_event(Event::services_validated) ? 1 : 0);

  if (context.usage.inspects_all_services || context.has_event(Event::services_listed)) {
    part.used_results = {{.kind = DependencyKind::all_services}};
    return part;
  }
  for (const std::string_view service : requested) {
    part.used_results.insert({.kind = DependencyKind::service, .name = std::string(service)});
  }
  for (const std::string& service : context.usage.inspected_services) {
    part.used_results.insert({.kind = DependencyKind::service, .name = service});
  }
  for (const LogEntry& entry : context.entries) {
    if (entry.event == Event::service_tested && !entry.text.empty()) {
      part.used_results.insert({.kind = DependencyKind::service_presence, .name = std::string(entry.text)});
    }
  }
  return part;
}

} // namespace td::analysis
