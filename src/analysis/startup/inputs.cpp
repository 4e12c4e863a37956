// Finds the dependencies that can affect a class only through the result of the startup.

#include "entities/model_code.hpp"
#include "library_usage.hpp"
#include "model_inputs.hpp"
#include "state_analyzer.hpp"
#include "td/analysis/startup.hpp"
#include "td/base/text.hpp"
#include "td/trace_log/library_hook_table.hpp"
#include "type_hierarchy.hpp"
#include "views.hpp"

namespace td::analysis {

namespace {

bool is_type_list(DependencyKind kind) {
  return kind == DependencyKind::types || kind == DependencyKind::exported_types;
}

// Returns true if the log shows each view and page that the class can have observed.
bool are_views_known(const StartupContext& context) {
  return !context.usage.has_usage(TypeUsage::all_views) && !context.has_event(Event::pages_listed) &&
         are_libraries_hooked(context.entries, {trace_log::k_razor_module, trace_log::k_razor_pages_module},
                              trace_log::k_min_startup_version) &&
         std::ranges::none_of(context.entries, [](const LogEntry& entry) {
           return is_view_query(entry) && !entry.is_by_scanner;
         });
}

class InputFinder {
public:
  InputFinder(const StartupContext& context, const StartupPart& services, const StartupPart& routes,
              const ModelPart& model, const std::vector<Dependency>& dependencies)
      : m_context(context), m_services(services), m_routes(routes), m_model(model),
        m_model_inputs(context, model), m_are_views_known(are_views_known(context)) {
    std::map<std::uint32_t, std::string_view> module_names = get_module_names(context.entries);
    std::set<std::pair<std::string_view, std::string_view>> type_lookups;
    for (const Dependency& dependency : dependencies) {
      if (dependency.kind == DependencyKind::type_name) {
        type_lookups.emplace(dependency.path, dependency.name);
      }
    }
    for (const LogEntry& entry : context.entries) {
      LoadedAssembly* owner = context.assemblies.find_assembly(entry);
      if (owner == nullptr) {
        continue;
      }
      const bool is_scan = entry.event == Event::types_listed || entry.event == Event::exported_types_listed;
      // The list of types replaces the lookup of a name that may be a secret.
      const bool is_replaced_lookup = entry.event == Event::type_requested && entry.origin == Origin::user &&
                                      !type_lookups.contains({owner->path, entry.text});
      if ((is_scan && !entry.is_by_scanner && entry.origin != Origin::runner) || is_replaced_lookup) {
        m_listed_assemblies.insert(owner);
      } else if (entry.event == Event::members_listed || entry.event == Event::all_methods_listed) {
        add_member_read({owner, Token(entry.number)}, entry, module_names[entry.caller]);
      }
    }
    std::set<std::string> patterns;
    std::set<std::string> other_patterns;
    for (const Scanner* scanner : context.usage.scanners) {
      patterns.insert(scanner->type_patterns.begin(), scanner->type_patterns.end());
      if (!scanner->builds_models) {
        other_patterns.insert(scanner->type_patterns.begin(), scanner->type_patterns.end());
      }
      m_are_scans_known = m_are_scans_known && (services.is_observed || !scanner->registers_services);
    }
    m_type_patterns = join({patterns.begin(), patterns.end()}, " ");
    m_other_type_patterns = join({other_patterns.begin(), other_patterns.end()}, " ");
    for (const auto& [method, code] : context.methods) {
      for (const Token handler : code->handlers) {
        m_handlers.insert({method.owner, handler});
      }
    }
  }

  // Returns the Dependency::name of the marker for `dependency`, or std::nullopt if it is not a startup
  // input.
  std::optional<std::string> find_guard_name(const Dependency& dependency) const {
    const auto found = m_context.assemblies.by_path.find(dependency.path);
    if (found == m_context.assemblies.by_path.end()) {
      return std::nullopt;
    }
    LoadedAssembly& owner = found->second;
    if (is_type_list(dependency.kind)) {
      return is_scanned_only(owner) ? std::optional(m_type_patterns) : std::nullopt;
    }
    return m_services.is_observed && is_input(owner, dependency) ? std::optional("") : std::nullopt;
  }

  // The same for a marker with k_model_input.
  std::optional<std::string> find_model_guard_name(const Dependency& dependency) const {
    const auto found = m_context.assemblies.by_path.find(dependency.path);
    if (found == m_context.assemblies.by_path.end() || m_model.used_results.empty()) {
      return std::nullopt;
    }
    if (is_type_list(dependency.kind)) {
      return is_scanned_only(found->second) ? std::optional(m_other_type_patterns) : std::nullopt;
    }
    return m_model_inputs.is_input(found->second, dependency) ? std::optional(std::string(k_model_input))
                                                              : std::nullopt;
  }

private:
  void add_member_read(Definition type, const LogEntry& entry, std::string_view caller) {
    const bool is_by_mvc = entry.is_by_scanner && caller.starts_with("Microsoft.AspNetCore.Mvc.");
    if (entry.event == Event::all_methods_listed) {
      for (const Definition ancestor :
           is_by_mvc ? std::set<Definition>() : m_context.types.find_ancestors(type)) {
        m_read_lists.emplace(ancestor, MemberKind::methods);
      }
      return;
    }
    const MemberKind kind = read_member_query(entry).list.kind;
    if (kind == MemberKind::constructors ? caller != trace_log::k_container_module : !is_by_mvc) {
      m_read_lists.emplace(type, kind);
    }
  }

  bool is_scanned_only(const LoadedAssembly& owner) const {
    return m_are_scans_known && !m_context.usage.has_usage(TypeUsage::scanned_types) &&
           !m_listed_assemblies.contains(&owner) &&
           owner.path != m_context.build.encode_path(m_context.build.get_test_assembly());
  }

  bool is_input(LoadedAssembly& owner, const Dependency& dependency) const {
    TokenHasher& tokens = owner.assembly->get_token_hasher();
    if (is_code_kind(dependency.kind)) {
      return m_context.methods.contains({&owner, tokens.find_method(dependency.key)});
    }
    if (dependency.kind == DependencyKind::description) {
      return dependency.name == k_view_attribute && m_are_views_known;
    }
    if (dependency.kind == DependencyKind::declaration) {
      // Only its statement can refer to a lambda. If it runs, it is a dependency itself.
      const Token method = tokens.find_method(dependency.key);
      return m_handlers.contains({&owner, method}) && tokens.is_numbered(method);
    }
    if (dependency.kind != DependencyKind::members || owner.is_referenced_by_third_party) {
      return false;
    }
    const Definition type{&owner, tokens.find_type(dependency.key)};
    const MemberKind kind = MembersDetail::decode(dependency.detail).list.kind;
    const bool is_inspected = kind == MemberKind::constructors
                                  ? m_services.inspected_types.contains(type)
                                  : (kind == MemberKind::methods || kind == MemberKind::properties) &&
                                        m_routes.inspected_types.contains(type) &&
                                        !m_context.usage.has_usage(TypeUsage::scanned_types);
    return is_inspected && !m_read_lists.contains({type, kind});
  }

  const StartupContext& m_context;
  const StartupPart& m_services;
  const StartupPart& m_routes;
  const ModelPart& m_model;
  ModelInputFinder m_model_inputs;
  bool m_are_views_known;
  // What code other than the known scanners read.
  std::set<const LoadedAssembly*> m_listed_assemblies;
  std::set<std::pair<Definition, MemberKind>> m_read_lists;
  std::set<Definition> m_handlers;
  bool m_are_scans_known = true;
  std::string m_type_patterns;
  std::string m_other_type_patterns; // Without those of the scanners that build models.
};

} // namespace

Hash compute_guard_checksum(BuildOutput& build, const Dependency& input, const std::string& guard_name) {
  AssemblyFingerprint* assembly = build.load_assembly(input.path);
  if (assembly == nullptr) {
    return k_absent;
  }
  TokenHasher& tokens = assembly->get_token_hasher();
  if (is_code_kind(input.kind)) {
    const Token method = tokens.find_method(input.key);
    if (method && guard_name == k_model_input) {
      ModelParser parser(get_state_analyzer(build).get_index());
      return compute_model_guard(parser, {parser.get_index().load_assembly(input.path), method});
    }
    return method ? RegistrationParser(build).parse_method(input.path, method).remainder_checksum : k_absent;
  }
  Hasher hasher;
  if (is_type_list(input.kind)) {
    TypeHierarchy hierarchy(build.decode_path(input.path).parent_path());
    for (const Token type : hierarchy.find_matching_types(*assembly, split(guard_name, ' '))) {
      hasher.add(tokens.get_type_key(type));
    }
  }
  return hasher.finish();
}

std::vector<Dependency> find_startup_inputs(const StartupContext& context, const StartupPart& services,
                                            const StartupPart& routes, const ModelPart& model,
                                            const std::vector<Dependency>& dependencies) {
  const InputFinder finder(context, services, routes, model, dependencies);
  std::vector<Dependency> markers;
  for (const Dependency& dependency : dependencies) {
    const auto add_marker = [&](const std::optional<std::string>& name, std::string_view detail) {
      if (name) {
        markers.push_back({.kind = DependencyKind::startup_input,
                           .key = hash_dependency(dependency),
                           .name = *name,
                           .detail = std::string(detail),
                           .checksum = compute_guard_checksum(context.build, dependency, *name)});
      }
    };
    add_marker(finder.find_guard_name(dependency), {});
    add_marker(finder.find_model_guard_name(dependency), k_model_input);
  }
  return markers;
}

} // namespace td::analysis
