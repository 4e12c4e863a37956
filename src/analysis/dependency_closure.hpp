#pragma once

#include "dependency_collector.hpp"
#include "deployment.hpp"
#include "executed_code.hpp"
#include "loaded_assemblies.hpp"

namespace td::analysis {

// Computes the transitive closure of what the executed methods reference: types, their base types, fields and
// attributes, and so on. Load events alone miss some types, and test discovery loads others that the class
// never uses.
class DependencyClosure {
public:
  DependencyClosure(std::vector<LoadedAssembly*> assemblies, Deployment deployment,
                    DependencyCollector& collector);

  // Returns the definitions of the type with `key` in all loaded assemblies.
  std::vector<Definition> find_types(Hash key) const;
  // Returns the definitions of the type with the CLR name `name` in all loaded assemblies.
  std::vector<Definition> find_types(std::string_view name) const;
  // Returns `type` and all its first-party base types and interfaces. Sets `*has_third_party_ancestor` if it
  // has others.
  std::set<Definition> find_ancestors(Definition type, bool* has_third_party_ancestor = nullptr) const;

  void add_method(Definition method, const std::string& hit_flags);
  void add_type(Definition type);
  // Adds `type` only if the process may have used it: it was loaded, or it is a value type or generic, for
  // which no load event is raised.
  void add_type_if_loaded(Definition type);
  void add_members(Definition type, MemberList list) { add_matching_members(type, {list}); }
  void add_matching_members(Definition type, MembersDetail query);
  void add_statics(Definition type);
  // Adds all that reflection shows of `method`, which need not have run. If `has_lines`, also adds its line
  // numbers, which a stack trace may have shown.
  void add_declaration(Definition method, bool has_lines);
  // Returns true if executed code queries a test framework about an assembly, whose version the framework has
  // read.
  bool has_framework_query() const { return m_has_framework_query; }
  const std::vector<ExecutedMethod>& get_executed_methods() const { return m_executed_methods; }
  // Returns true if executed code resolves metadata tokens, which may name anything in an assembly.
  bool has_token_resolution() const { return m_has_token_resolution; }
  void add_attribute_types(Definition parent);

  // Follows the references of all added types. Returns the types that were added since the last call.
  std::vector<Definition> process_pending_types();
  bool contains_type(Definition type) const { return m_types.contains(type); }
  // Adds the dependencies that become stale if the target of a virtual call changes.
  void add_dispatch();

private:
  static bool is_generated_by_framework(Definition type);
  void add_dependency(DependencyKind kind, Definition subject, std::string detail = {});
  void follow_type(Definition type);
  void follow_instruction(LoadedAssembly* owner, const assembly::Instruction& instruction);
  void follow_callee(LoadedAssembly* owner, const assembly::Instruction& instruction);
  void follow_import(Definition method);
  void add_accessor_targets(Definition accessor);
  std::vector<Definition> find_types_in_attribute(const Metadata& metadata, Token attribute) const;
  void add_referenced_types(LoadedAssembly* owner, Token token);
  void add_declaration_types(Definition member);
  std::vector<Definition> resolve_type(LoadedAssembly* owner, Token type) const;

  std::vector<LoadedAssembly*> m_assemblies;
  DependencyCollector& m_collector;
  std::vector<ExecutedMethod> m_executed_methods;
  bool m_has_token_resolution = false;
  bool m_has_framework_query = false;
  bool m_has_token_read = false; // True if executed code reads MemberInfo.MetadataToken.
  Deployment m_deployment;
  std::set<Definition> m_types;
  std::vector<Definition> m_pending_types;
  std::set<Definition> m_visited_tokens;
  std::set<std::pair<Definition, std::uint16_t>> m_callees;
  std::set<std::pair<Definition, std::string>> m_lists;
  // The lists of which only the members with some name were added.
  std::vector<std::pair<Definition, MemberList>> m_partial_lists;
  // The names of the virtual calls that were made, by the type whose method received them.
  std::map<Definition, std::set<std::string>> m_slots;
};

// Returns the members that `entry`, which is an Event::members_listed, asks for.
MembersDetail read_member_query(const LogEntry& entry);

// Replaces the dependency on each type initializer that ran by dependencies on its impure code and on the
// pure initializers of the fields that were read. `collector` must have all other dependencies on code.
void narrow_type_initializers(const std::vector<LogEntry>& entries, const LoadedAssemblies& assemblies,
                              DependencyCollector& collector);

// Adds the dependencies of reflection over compiler-generated types and members. `modules` has the
// first-party assemblies by their numbers in the log.
void collect_generated_dependencies(const std::vector<LogEntry>& entries,
                                    const std::map<std::uint32_t, LoadedAssembly*>& modules,
                                    DependencyCollector& collector);

} // namespace td::analysis
