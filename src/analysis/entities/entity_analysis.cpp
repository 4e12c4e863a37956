// The checksum of an entity type combines its part of the model's debug view, which shows the effects of
// conventions, with the declarations of its CLR types and the statements that name it. Those cover what the
// view omits, such as conversions, seed data and migrations.

#include "entity_analysis.hpp"

#include "entity_graph.hpp"
#include "library_usage.hpp"
#include "model_code.hpp"
#include "startup/type_hierarchy.hpp"
#include "state_analyzer.hpp"
#include "td/base/error.hpp"
#include "td/fingerprint/variables.hpp"
#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

using trace_log::get_field;

namespace {

CodeReference get_reference(Definition definition) {
  return {definition.owner->assembly, definition.token};
}

bool has_common_name(const std::set<std::string>& left, const std::set<std::string>& right) {
  return std::ranges::any_of(left, [&](const std::string& name) { return right.contains(name); });
}

// A migration's target model only provides the details of the tables in its operations.
bool is_target_model_method(Definition method) {
  return get_member_name(method.get_metadata(), method.token).find("BuildTargetModel") !=
         std::string_view::npos;
}

class EntityAnalysis {
public:
  explicit EntityAnalysis(const StartupContext& context)
      : m_context(context), m_parser(get_state_analyzer(context.build).get_index()) {}

  // Throws Error if the process may have observed more than the log shows.
  ModelPart analyze_log(StartupResult& result) {
    for (const auto& [path, loaded] : m_context.assemblies.by_path) {
      m_parser.get_index().load_assembly(path);
    }
    add_events();
    add_entity_declarations();
    add_scanned_types();
    add_executed_methods();
    add_context_constructors();
    check_model_users();
    find_pure_methods();
    if (m_has_unattributed_seed_data) {
      std::ranges::for_each(m_graph.entities, [](auto& entity) { entity.second.has_seed_data = true; });
    }
    result.entity_types = m_graph.compute_checksums();
    result.model = m_graph.model_checksum;
    m_part.has_functions = m_graph.has_functions;
    result.entity_exceptions = m_exceptions;
    m_part.used_results.insert({.kind = DependencyKind::all_entity_types,
                                .key = m_identity,
                                .detail = encode_exceptions(m_exceptions)});
    return std::move(m_part);
  }

private:
  // Adds `checksum` to all entity types, and requires it of the canary.
  void add_precondition(Hash checksum) {
    m_identity += checksum;
    m_graph.model_checksum += checksum;
  }

  void add_events() {
    std::set<std::pair<Event, std::string_view>> events;
    for (const LogEntry& entry : m_context.entries) {
      const bool is_new = entry.event >= Event::model_built &&
                          entry.event <= Event::entity_exception_thrown &&
                          events.emplace(entry.event, entry.text).second;
      if (is_new && entry.event == Event::model_built) {
        add_model(entry);
      } else if (is_new && entry.event == Event::entity_exception_thrown) {
        m_exceptions.insert(hash_segment(entry.text));
      } else if (is_new && entry.event != Event::entity_type_used) {
        add_precondition(Hasher().add(static_cast<Hash>(entry.event)).add(entry.text).finish());
      }
    }
    for (const auto& [event, name] : events) {
      if (event != Event::entity_type_used || name.empty()) {
        continue;
      }
      if (!m_graph.entities.contains(name)) {
        throw Error("an entity type is not in a model that the log shows");
      }
      m_part.used_results.insert({.kind = DependencyKind::entity_type, .name = std::string(name)});
    }
  }

  void add_model(const LogEntry& entry) {
    if (fingerprint::contains_secret(m_context.build.get_cache().get_checkout(), entry.text) ||
        !get_field(entry, 3).empty()) {
      throw Error("the debug view of the model contains a secret or a field separator");
    }
    m_graph.add_model(get_field(entry, 2));
    m_identity += hash_bytes(entry.text);
    add_precondition(Hasher().add(get_field(entry, 0)).add(get_field(entry, 1)).finish());
    for (const Definition type : m_context.types.find_types(get_definition_name(get_field(entry, 0)))) {
      m_part.context_types.merge(m_context.types.find_ancestors(type));
    }
  }

  static Hash hash_declarations(Definition type) {
    fingerprint::DeclarationHasher& declarations = type.owner->assembly->get_declaration_hasher();
    Hasher hasher;
    hasher.add(declarations.hash_type_layout(type.token));
    for (const MemberKind kind :
         {MemberKind::methods, MemberKind::constructors, MemberKind::properties, MemberKind::fields}) {
      hasher.add(declarations.hash_members(type.token, {{kind, true}}));
    }
    return hasher.finish();
  }

  void add_entity_declarations() {
    std::multimap<std::string, Definition> types;
    for (auto& [path, loaded] : m_context.assemblies.by_path) {
      const Metadata& metadata = loaded.assembly->get_metadata();
      for (const Token type : metadata.get_rows(Table::type_def)) {
        types.emplace(get_simple_name(metadata, type), Definition{&loaded, type});
      }
    }
    std::map<Definition, Hash> checksums;
    for (auto& [entity_name, entity] : m_graph.entities) {
      std::set<Definition> definitions;
      for (const std::string& name : entity.member_type_names) {
        for (auto [type, end] = types.equal_range(name); type != end; ++type) {
          definitions.merge(m_context.types.find_ancestors(type->second));
        }
      }
      if (m_part.used_results.contains({.kind = DependencyKind::entity_type, .name = entity_name})) {
        m_part.used_types.insert(definitions.begin(), definitions.end());
      }
      for (const Definition type : definitions) {
        const auto [entry, is_new] = checksums.try_emplace(type);
        entry->second = is_new ? hash_declarations(type) : entry->second;
        entity.checksum += entry->second;
        // The runtime reads the names of an enum once, so the log shows only their first reader.
        if (get_system_base_name(type.get_metadata(), type.token) != "Enum") {
          m_part.entity_types.insert(type);
        }
      }
    }
  }

  // `checksum` is the running hash of the method's statements for each entity type, and for the entire model.
  void add_statement(const EntityStatement& statement, Hash seed, std::map<Hash*, Hash>& checksums) {
    std::vector<Hash*> targets;
    for (auto& [name, entity] : m_graph.entities) {
      if (has_common_name(entity.type_names, statement.subjects.type_names) ||
          has_common_name(entity.table_names, statement.subjects.literals)) {
        targets.push_back(&entity.checksum);
        entity.has_seed_data |= statement.has_seed_data;
      }
    }
    if (targets.empty()) {
      targets.push_back(&m_graph.model_checksum);
      m_has_unattributed_seed_data |= statement.has_seed_data;
    }
    for (Hash* target : targets) {
      Hash& checksum = checksums.try_emplace(target, seed).first->second;
      checksum = Hasher().add(checksum).add(statement.checksum).finish();
    }
  }

  void add_statements(const std::vector<EntityStatement>& statements, Hash seed) {
    std::map<Hash*, Hash> checksums;
    for (const EntityStatement& statement : statements) {
      add_statement(statement, seed, checksums);
    }
    for (const auto& [target, checksum] : checksums) {
      *target += checksum;
    }
  }

  void add_method(Definition method) {
    const ModelCode& code = m_parser.parse_method(get_reference(method));
    if (!code.has_builder_parameter || !m_added_methods.insert(method).second) {
      return;
    }
    m_callees.insert(code.callees.begin(), code.callees.end());
    if (is_target_model_method(method)) {
      return;
    }
    m_part.methods.insert(method);
    if (!is_snapshot_method(get_reference(method))) {
      const Hash key = method.owner->assembly->get_token_hasher().get_method_key(method.token);
      add_statements(code.statements, key);
      // The guard does not show that a method is no longer called, or is called for the first time.
      m_graph.model_checksum += code.scope == ModelScope::entity ? 0 : code.remainder_checksum;
      m_has_unattributed_seed_data |= code.has_seed_data_in_remainder;
    }
  }

  // A persistent database may already have a migration, whose code then does not run.
  void add_migration(Definition type) {
    bool has_own_operations = false;
    for (const Token method : type.get_metadata().get_list(type.token, column::type_methods)) {
      if (get_member_name(type.get_metadata(), method) == "Up") {
        add_method({type.owner, method});
        has_own_operations = true;
      }
    }
    m_graph.model_checksum +=
        has_own_operations ? 0 : type.owner->assembly->get_token_hasher().get_type_key(type.token);
  }

  // A configuration may inherit all its code, so its existence counts for the types in its base types.
  void add_configuration(Definition type) {
    const Metadata& metadata = type.get_metadata();
    EntityStatement statement;
    for (const Token parent : get_base_types(metadata, type.token)) {
      for_each_type(metadata, parent, [&](Token part) {
        statement.subjects.type_names.insert(get_simple_name(metadata, part));
      });
    }
    add_statements({statement}, type.owner->assembly->get_token_hasher().get_type_key(type.token));
  }

  void add_scanned_types() {
    for (LoadedAssembly* loaded : m_context.list_scanned_assemblies()) {
      TypeHierarchy hierarchy(m_context.build.decode_path(loaded->path).parent_path());
      const auto visit_types = [&](const std::string& pattern, auto visit) {
        for (const Token type : hierarchy.find_matching_types(*loaded->assembly, {pattern})) {
          m_scanned_types.insert({loaded, type});
          visit(Definition{loaded, type});
        }
      };
      visit_types("Microsoft.EntityFrameworkCore.IEntityTypeConfiguration",
                  [&](Definition type) { add_configuration(type); });
      if (m_context.has_event(Event::migrations_applied)) {
        visit_types("Microsoft.EntityFrameworkCore.Migrations.Migration",
                    [&](Definition type) { add_migration(type); });
      }
    }
  }

  void add_executed_methods() {
    for (const Definition method : m_context.usage.get_methods(TypeUsage::model_builder)) {
      add_method(method);
      m_identity += method.owner->assembly->get_token_hasher().get_method_key(method.token);
    }
    // An option can turn a warning of the model into an exception.
    for (const Definition method : m_context.usage.get_methods(TypeUsage::model_warnings)) {
      m_identity += method.owner->assembly->get_token_hasher().get_method_key(method.token);
    }
    m_has_unattributed_seed_data |=
        m_context.usage.package_usages.contains(TypeUsage::seed_data) ||
        !std::ranges::includes(m_added_methods, m_context.usage.get_methods(TypeUsage::seed_data),
                               std::less());
  }

  // A new DbSet property may add an initializer to them.
  void add_context_constructors() {
    for (const Definition type : m_part.context_types) {
      for (const Token method : type.owner->assembly->get_declaration_hasher().list_members(
               type.token, {MemberKind::constructors, true})) {
        if (get_member_name(type.get_metadata(), method) == ".ctor" &&
            !m_parser.parse_method({type.owner->assembly, method}).has_builder_parameter) {
          m_part.methods.insert({type.owner, method});
        }
      }
    }
  }

  // Only its statement can refer to a lambda.
  bool is_model_lambda(Definition method) const {
    return m_callees.contains(get_reference(method)) &&
           method.owner->assembly->get_token_hasher().is_numbered(method.token);
  }

  void check_model_users() {
    std::set<Definition> methods = m_context.usage.get_methods(TypeUsage::entire_model);
    methods.insert(m_added_methods.begin(), m_added_methods.end());
    for (const Definition method : methods) {
      if (!is_model_lambda(method) && (!m_added_methods.contains(method) ||
                                       m_parser.parse_method(get_reference(method)).exposes_entire_model)) {
        throw Error("a method runs SQL or reads the entire model");
      }
    }
  }

  // EF Core calls the constructors and accessors of these types through reflection.
  bool is_reflected_method(Definition method) const {
    const Metadata& metadata = method.get_metadata();
    const Definition type{method.owner, get_declaring_type(metadata, method.token)};
    return m_part.entity_types.contains(type) || m_part.context_types.contains(type) ||
           m_scanned_types.contains(type) || is_snapshot_method(get_reference(method)) ||
           get_type_name(metadata, type.token).starts_with("<>f__AnonymousType");
  }

  void find_pure_methods() {
    for (auto& [path, loaded] : m_context.assemblies.by_path) {
      for (const auto& [token, hit_flags] : loaded.executed) {
        const Definition method{&loaded, token};
        if ((m_added_methods.contains(method) || m_callees.contains(get_reference(method)) ||
             is_reflected_method(method)) &&
            m_parser.parse_method(get_reference(method)).scope != ModelScope::unknown) {
          m_part.pure_methods.insert(loaded.assembly->get_token_hasher().get_method_key(token));
        }
      }
    }
  }

  const StartupContext& m_context;
  ModelParser m_parser;
  EntityGraph m_graph;
  ModelPart m_part;
  Hash m_identity = 0;
  std::set<SegmentHash> m_exceptions;
  std::set<Definition> m_added_methods;
  std::set<CodeReference> m_callees;
  std::set<Definition> m_scanned_types;
  bool m_has_unattributed_seed_data = false;
};

} // namespace

ModelPart analyze_entities(const StartupContext& context, StartupResult& result) {
  if (!context.has_event(Event::model_built) ||
      context.count_events(Event::model_started) != context.count_events(Event::model_built) ||
      context.usage.package_usages.contains(TypeUsage::entire_model) ||
      !are_libraries_hooked(context.entries, {trace_log::k_entity_module, trace_log::k_relational_module},
                            trace_log::k_min_startup_version)) {
    return {};
  }
  try {
    return EntityAnalysis(context).analyze_log(result);
  } catch (const Error&) {
    return {}; // Any change of the model then selects the class.
  }
}

} // namespace td::analysis
