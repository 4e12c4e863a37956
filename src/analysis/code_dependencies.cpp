// Derives dependencies from the events about assemblies, code and reflection.
//
// Test discovery inspects every type in the test assembly and runs the data sources of other classes. None of
// that counts for a class unless its code references the type. The same inspection by user code or by a
// library always counts.

#include "dependency_closure.hpp"
#include "dependency_passes.hpp"
#include "rules/library_rule.hpp"
#include "state_analyzer.hpp"
#include "state_heuristics.hpp"
#include "td/base/error.hpp"
#include "td/fingerprint/external_paths.hpp"
#include "version_collector.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

class CodeAnalysis {
public:
  CodeAnalysis(const std::vector<LogEntry>& entries, const TraceScope& scope, DependencyCollector& collector)
      : m_entries(entries), m_scope(scope), m_collector(collector), m_build(collector.get_build()),
        m_assemblies(entries, collector),
        m_closure(m_assemblies.list_assemblies(),
                  Deployment(entries, m_build.get_test_assembly().parent_path()), collector),
        m_versions(m_assemblies.by_path, collector) {}

  void collect_dependencies() {

    add_assemblies();
    add_test_classes();
    add_executed_methods();
    add_loaded_types();
    for (const LogEntry& entry : m_entries) {
      if (entry.event == Event::version_read) {
        add_version(entry);
      } else {
        add_reflection(entry);
      }
    }
    process_pending_types();
    m_closure.add_dispatch();
    collect_generated_dependencies(m_entries, m_assemblies.by_module, m_collector);
    add_raw_metadata();
    if (!is_discovery()) {
      analyze_executed_code();
      narrow_type_initializers(m_entries, m_assemblies, m_collector);
    }
  }

private:
  bool is_discovery() const { return m_scope.classes.empty(); }

  // Tokens that come from IL are covered by the methods that were read.
  void add_raw_metadata() {
    const bool resolves_any_token =
        m_closure.has_token_resolution() && !m_collector.get_observation().has_read_il;
    std::set<std::string> file_names;
    for (const LogEntry& entry : m_entries) {
      if (entry.event == Event::metadata_read && is_attributed_to_scope(entry) &&
          entry.origin != Origin::incidental) {
        file_names.insert(std::string(entry.text.substr(0, entry.text.find(','))) + ".dll");
      }
    }
    for (const auto& [path, loaded] : m_assemblies.by_path) {
      if (resolves_any_token || file_names.contains(fs::path(path).filename().string())) {
        m_collector.add_dependency({.kind = DependencyKind::content, .path = path});
      }
    }
  }

  void analyze_executed_code() {
    CodeIndex& index = get_state_analyzer(m_build).get_index();
    for (const auto& [path, loaded] : m_assemblies.by_path) {
      index.load_assembly(path);
      if (loaded.executed.contains(loaded.assembly->get_image().get_entry_point())) {
        m_collector.started_assemblies.insert(fs::path(path).filename().string());
      }
    }
    for (const auto& [number, file_name] : get_module_names(m_entries)) {
      if (!file_name.empty() && !file_name.starts_with("System.") &&
          !m_assemblies.by_module.contains(number)) {
        m_collector.add_with_checksum(
            make_marker(DependencyKind::state_read, get_package_state(fs::path(file_name).stem().native())));
      }
    }
    for (const auto& [method, hit_flags] : m_closure.get_executed_methods()) {
      m_collector.get_observation()
          .executed_blocks[method.assembly->get_token_hasher().get_method_key(method.token)] = hit_flags;
    }
    collect_state_dependencies(m_closure.get_executed_methods(), m_collector);
    collect_clock_dependencies(m_closure.get_executed_methods(), m_collector);
  }

  void add_assemblies() {
    const auto tests = m_assemblies.by_path.find(m_build.encode_path(m_build.get_test_assembly()).value());
    if (tests == m_assemblies.by_path.end()) {
      throw Error("the tracer did not see the test assembly load");
    }
    m_tests = &tests->second;
    m_tests->is_test_assembly = true;
    const bool are_hooks_missing = std::ranges::any_of(
        m_entries, [](const LogEntry& entry) { return entry.event == Event::hooks_missing; });
    for (auto& [path, loaded] : m_assemblies.by_path) {
      m_collector.add_dependency(
          {.kind = are_hooks_missing ? DependencyKind::content : DependencyKind::assembly, .path = path});
      if (loaded.is_referenced_by_third_party) {
        m_versions.add_version(path); // Third-party code binds to a version, and is not recompiled.
      }
      m_collector.add_dependency({.kind = DependencyKind::links, .path = path});
      m_closure.add_attribute_types({&loaded, Token(Table::assembly, 1)});
    }
    if (are_hooks_missing) {
      m_collector.set_has_read_il(); // Without hooks, that cannot be ruled out.
    }
    m_collector.add_dependency({.kind = DependencyKind::hooks, .path = m_tests->path});
  }

  // The tests that the runner finds in `type` depend on its declared and inherited members.
  void add_as_test_class(Definition type) {
    for (const Definition ancestor : m_closure.find_ancestors(type)) {
      for (const MemberKind kind : {MemberKind::methods, MemberKind::constructors, MemberKind::properties}) {
        m_closure.add_members(ancestor, {kind, true});
      }
    }
  }

  void add_all_as_test_classes() {
    add_scan(m_tests, DependencyKind::types, [&](Definition type) { add_as_test_class(type); });
  }

  void add_test_classes() {
    TokenHasher& tokens = m_tests->assembly->get_token_hasher();
    if (is_discovery()) {
      return add_all_as_test_classes();
    }
    for (const std::string& name : m_scope.discovered) {
      const Token type = tokens.find_type(TokenHasher::get_type_key(name));
      if (type) {
        m_is_in_scope[type] = m_scope.classes.contains(name);
      }
    }
    for (const std::string& name : m_scope.classes) {
      const std::vector<Definition> types = m_closure.find_types(name);
      std::ranges::for_each(types, [&](Definition type) { add_as_test_class(type); });
      if (types.empty()) {
        // The class has a computed name, so any type of the test assembly may be or become this class.
        m_is_in_scope.clear();
        add_all_as_test_classes();
      }
    }
    for (const Token hook : m_tests->assembly->get_hooks()) {
      m_closure.add_type({m_tests, hook.get_table() == Table::type_def
                                       ? hook
                                       : get_declaring_type(m_tests->assembly->get_metadata(), hook)});
    }
    for (const Token type : m_tests->assembly->find_derived_types(m_build.find_hook_types(m_tests->path))) {
      if (!m_is_in_scope.contains(type)) {
        add_as_test_class({m_tests, type});
      }
    }
  }

  // Returns the test class outside the scope that is or encloses `type`, or a null token if there is none.
  Token find_other_test_class(Definition type) const {
    for (const Token level :
         type.owner == m_tests ? get_nesting(type.get_metadata(), type.token) : std::vector<Token>()) {
      if (const auto found = m_is_in_scope.find(level); found != m_is_in_scope.end()) {
        return found->second ? Token() : level;
      }
    }
    return {};
  }

  void add_executed_methods() {
    for (auto& [path, loaded] : m_assemblies.by_path) {
      for (const auto& [token, hit_flags] : loaded.executed) {
        const Definition method{&loaded, token};
        if (const Token other_class =
                find_other_test_class({&loaded, get_declaring_type(method.get_metadata(), token)})) {
          m_deferred.emplace(other_class, token);
        } else {
          m_closure.add_method(method, hit_flags);
        }
      }
    }
  }

  // Adds the types that untracked code loaded. Discovery loads every type that the test assembly references,
  // so those do not count.
  void add_loaded_types() {
    std::set<Definition> discovered;
    const Metadata& metadata = m_tests->assembly->get_metadata();
    for (const Table table : {Table::type_def, Table::type_ref}) {
      for (const Token row : metadata.get_rows(table)) {
        for (const Definition type :
             m_closure.find_types(m_tests->assembly->get_token_hasher().get_type_key(row))) {
          if (type.owner->types.contains(type.token)) {
            discovered.merge(m_closure.find_ancestors(type));
          }
        }
      }
    }
    for (auto& [path, loaded] : m_assemblies.by_path) {
      for (const Token type : loaded.types) {
        if ((loaded.is_referenced_by_third_party || !discovered.contains({&loaded, type})) &&
            !loaded.assembly->get_token_hasher().is_generated(type)) {
          m_closure.add_type({&loaded, type});
        }
      }
    }
  }

  template <typename Visit>
  void add_scan(LoadedAssembly* owner, DependencyKind kind, Visit visit) {
    m_collector.add_dependency({.kind = kind, .path = owner->path});
    const Metadata& metadata = owner->assembly->get_metadata();
    for (const Token type : metadata.get_rows(Table::type_def)) {
      if (!owner->assembly->get_token_hasher().is_generated(type) &&
          (kind == DependencyKind::types || is_public(metadata, type))) {
        visit(Definition{owner, type});
      }
    }
  }

  bool is_attributed_to_scope(const LogEntry& entry) const {
    return entry.origin != Origin::runner || is_discovery();
  }

  void add_version(const LogEntry& entry) {
    if (!(is_attributed_to_scope(entry) || m_closure.has_framework_query()) ||
        entry.origin == Origin::incidental) {
      return;
    }
    if (entry.module == 0) {
      m_versions.add_versions_by_name(entry.text);
    } else if (const LoadedAssembly* owner = m_assemblies.find_assembly(entry)) {
      m_versions.add_version(owner->path);
    }
  }

  void add_reflection(const LogEntry& entry) {
    LoadedAssembly* owner = m_assemblies.find_assembly(entry);
    const bool is_attributed = is_attributed_to_scope(entry);
    if (owner == nullptr || entry.origin == Origin::incidental) {
      return;
    }
    const std::string text(entry.text);
    switch (entry.event) {
    case Event::members_listed: {
      const Definition type{owner, Token(entry.number)};
      const MembersDetail query = read_member_query(entry);
      if (is_attributed && !owner->assembly->get_token_hasher().is_generated(type.token)) {
        m_closure.add_matching_members(type, query);
      } else if (is_attributed || (query.list.kind != MemberKind::methods && !find_other_test_class(type))) {
        m_lists_if_used.emplace(type, query); // For example, a fixture's constructors or an enum's names.
      }
      break;
    }
    case Event::method_resolved:
      if (entry.origin != Origin::runner) {
        m_closure.add_declaration({owner, Token(entry.number)}, m_assemblies.has_read_line_numbers);
      }
      break;
    case Event::field_resolved:
      if (entry.origin != Origin::runner &&
          !owner->assembly->get_token_hasher().is_generated(Token(entry.number))) {
        m_closure.add_members({owner, Token(entry.number)}, {MemberKind::fields, true});
      }
      break;
    case Event::all_methods_listed:
      for (const Definition type :
           is_attributed ? m_closure.find_ancestors({owner, Token(entry.number)}) : std::set<Definition>()) {
        m_closure.add_matching_members(type, {{MemberKind::methods, true}, text, true});
      }
      break;
    case Event::types_listed:
    case Event::exported_types_listed:
      if (is_attributed) {
        add_scan(owner,
                 entry.event == Event::types_listed ? DependencyKind::types : DependencyKind::exported_types,
                 [&](Definition type) { m_closure.add_type(type); });
      }
      break;
    case Event::type_requested:
      if (is_attributed) {
        add_requested_type(owner, text);
      }
      break;
    case Event::resource_requested:
      return m_collector.add_dependency(
          {.kind = DependencyKind::resource, .path = owner->path, .name = text});
    case Event::resources_listed:
      return m_collector.add_dependency({.kind = DependencyKind::resources, .path = owner->path});
    case Event::references_listed:
      if (is_attributed) {
        m_collector.add_dependency({.kind = DependencyKind::references, .path = owner->path});
      }
      break;
    case Event::attributes_requested:
      return add_description(owner, entry.text,
                             entry.origin != Origin::runner && !(entry.text == "System.Attribute" &&
                                                                 m_attribute_filters.contains(entry.caller)));
    case Event::type_initialized:
      return m_closure.add_statics({owner, Token(entry.number)});
    default:
      break;
    }
  }

  // A runner enumerates all attributes to find those of its framework, which does not count. It may also
  // request AssemblyMetadataAttribute by name, which does.
  void add_description(LoadedAssembly* owner, std::string_view type, bool is_by_user) {
    const std::string name(type.substr(type.rfind('.') + 1));
    if (fingerprint::is_description_attribute(name) && (is_by_user || name == "AssemblyMetadataAttribute")) {
      m_collector.add_dependency({.kind = DependencyKind::description, .path = owner->path, .name = name});
    } else if (is_by_user && (type.empty() || type == "System.Attribute" || type == "System.Object")) {
      m_collector.add_dependency({.kind = DependencyKind::description, .path = owner->path});
      m_versions.add_version(owner->path);
    } else if (is_by_user && fingerprint::is_version_attribute(name)) {
      m_versions.add_version(owner->path);
    }
  }

  // The log has only the outermost name, so any type nested in it may have been meant.
  void add_requested_type(LoadedAssembly* owner, const std::string& name) {
    m_collector.add_dependency({.kind = DependencyKind::type_name, .path = owner->path, .name = name});
    for (std::vector<Token> pending = owner->assembly->find_types_by_name(name); !pending.empty();) {
      const Definition type{owner, pending.back()};
      pending.pop_back();
      if (m_requested_types.insert(type).second) {
        m_closure.add_members(type, {MemberKind::nested_types, true});
        const std::vector<Token> nested = owner->assembly->get_declaration_hasher().list_members(
            type.token, {MemberKind::nested_types, true});
        std::ranges::copy_if(nested, std::back_inserter(pending),
                             [&](Token nested_type) { return owner->types.contains(nested_type); });
      }
    }
  }

  // Adds the deferred methods and member lists of each type that enters the closure, until no type is left.
  void process_pending_types() {
    for (std::vector<Definition> added_types; !(added_types = m_closure.process_pending_types()).empty();) {
      for (const Definition type : added_types) {
        for (auto [list, end] = m_lists_if_used.equal_range(type); list != end; ++list) {
          m_closure.add_matching_members(type, list->second);
        }
        const Token other_class = find_other_test_class(type);
        for (auto [method, end] = m_deferred.equal_range(other_class); method != end; ++method) {
          m_closure.add_method({m_tests, method->second}, m_tests->executed.at(method->second));
        }
        m_deferred.erase(other_class);
      }
    }
  }

  const std::vector<LogEntry>& m_entries;
  const TraceScope& m_scope;
  DependencyCollector& m_collector;
  BuildOutput& m_build;
  LoadedAssemblies m_assemblies;
  DependencyClosure m_closure;
  VersionCollector m_versions;
  LoadedAssembly* m_tests = nullptr;
  std::set<std::uint32_t> m_attribute_filters = find_attribute_filters(m_entries);

  std::map<Token, bool> m_is_in_scope; // Has an entry for each test class.
  // The executed methods of the test classes outside the scope, by class.
  std::multimap<Token, Token> m_deferred;
  std::multimap<Definition, MembersDetail> m_lists_if_used;
  std::set<Definition> m_requested_types;
};

} // namespace

void collect_code_dependencies(const std::vector<LogEntry>& entries, const TraceScope& scope,
                               DependencyCollector& collector) {
  CodeAnalysis(entries, scope, collector).collect_dependencies();
}

} // namespace td::analysis
