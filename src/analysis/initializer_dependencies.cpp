// Every class that uses one static field of a type runs the initializers of all its fields. A pure one
// (type_initializer.hpp) counts only for the classes that may read its field.

#include "dependency_closure.hpp"

namespace td::analysis {

namespace {

// Returns the keys of the types whose fields reflection, or code that is not traced, may read.
std::set<Hash> find_exposed_types(const std::vector<LogEntry>& entries, const LoadedAssemblies& assemblies,
                                  const Observation& observation) {
  std::set<Hash> keys;
  for (const Dependency& dependency : observation.dependencies) {
    if (dependency.kind == DependencyKind::members &&
        MemberList::decode(dependency.detail).kind == MemberKind::fields) {
      keys.insert(dependency.key);
    }
  }
  // The runner's lookups count too, because a field may be a data source.
  for (const LogEntry& entry : entries) {
    const LoadedAssembly* owner = assemblies.find_assembly(entry);
    if (owner != nullptr && (entry.event == Event::field_resolved ||
                             (entry.event == Event::members_listed &&
                              read_member_query(entry).list.kind == MemberKind::fields))) {
      keys.insert(owner->assembly->get_token_hasher().get_type_key(Token(entry.number)));
    }
  }
  return keys;
}

// Returns a set that contains the result of get_member_key for each field that code may read.
std::set<Hash> find_read_fields(const LoadedAssemblies& assemblies, DependencyCollector& collector) {
  // The code that a framework generates ran without being a dependency, and the code that runs on another
  // date is a dependency without having run.
  std::map<CodeReference, std::string> methods;
  for (const auto& [path, loaded] : assemblies.by_path) {
    for (const auto& [method, hit_flags] : loaded.executed) {
      methods.emplace(CodeReference{loaded.assembly, method}, hit_flags);
    }
  }
  for (const Dependency& dependency : collector.get_observation().dependencies) {
    if (dependency.kind == DependencyKind::method) {
      const auto loaded = assemblies.by_path.find(dependency.path);
      AssemblyFingerprint* assembly = loaded != assemblies.by_path.end()
                                          ? loaded->second.assembly
                                          : collector.get_build().load_assembly(dependency.path);
      if (const Token method =
              assembly == nullptr ? Token() : assembly->get_token_hasher().find_method(dependency.key)) {
        methods[{assembly, method}].clear();
      }
    }
  }
  std::set<CodeReference> fields;
  for (const auto& [method, hit_flags] : methods) {
    AssemblyFingerprint* const assembly = method.assembly;
    visit_instructions({method, hit_flags}, true, [&](const assembly::Instruction& instruction) {
      // IL may also read a static field with the instructions for instance fields.
      if (instruction.opcode >= assembly::opcode::ldfld && instruction.opcode <= assembly::opcode::ldsflda) {
        fields.insert({assembly, instruction.token});
      }
    });
  }
  std::set<Hash> keys;
  for (const CodeReference field : fields) {
    keys.insert(get_member_key(field));
  }
  return keys;
}

} // namespace

void narrow_type_initializers(const std::vector<LogEntry>& entries, const LoadedAssemblies& assemblies,
                              DependencyCollector& collector) {
  Observation& observation = collector.get_observation();
  if (observation.has_read_il) {
    return;
  }
  const std::set<Hash> exposed_types = find_exposed_types(entries, assemblies, observation);
  std::map<CodeReference, std::string> narrowed_types; // The value is the Dependency::path.
  for (Dependency& dependency : observation.dependencies) {
    const auto loaded = dependency.kind == DependencyKind::method ? assemblies.by_path.find(dependency.path)
                                                                  : assemblies.by_path.end();
    if (loaded == assemblies.by_path.end()) {
      continue;
    }
    AssemblyFingerprint& assembly = *loaded->second.assembly;
    TokenHasher& tokens = assembly.get_token_hasher();
    const Token method = tokens.find_method(dependency.key);
    if (!loaded->second.executed.contains(method) ||
        get_member_name(assembly.get_metadata(), method) != ".cctor") {
      continue;
    }
    if (const Token type = get_declaring_type(assembly.get_metadata(), method);
        !tokens.is_generated(type) && !exposed_types.contains(tokens.get_type_key(type)) &&
        assembly.get_type_initializer(type)) {
      dependency.detail = MethodDetail{.omits_pure_initializers = true}.encode();
      dependency.checksum = assembly.compute_checksum(dependency);
      narrowed_types.emplace(CodeReference{&assembly, type}, dependency.path);
    }
  }
  const std::set<Hash> read_fields =
      narrowed_types.empty() ? std::set<Hash>() : find_read_fields(assemblies, collector);
  for (const auto& [type, path] : narrowed_types) {
    const Metadata& metadata = type.get_metadata();
    for (const Token field : metadata.get_list(type.token, column::type_fields)) {
      if ((metadata.get_number(field, column::field_flags) & flag::member_static) != 0 &&
          read_fields.contains(get_member_key({type.assembly, field}))) {
        collector.add_dependency({DependencyKind::statics, path,
                                  type.assembly->get_token_hasher().get_type_key(type.token),
                                  type.assembly->format_name(type.token),
                                  StaticsDetail{std::string(get_member_name(metadata, field))}.encode()});
      }
    }
  }
}

} // namespace td::analysis
