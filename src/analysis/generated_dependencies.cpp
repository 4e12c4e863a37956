#include "dependency_closure.hpp"
#include "td/fingerprint/generated_members.hpp"

namespace td::analysis {

void collect_generated_dependencies(const std::vector<LogEntry>& entries,
                                    const std::map<std::uint32_t, LoadedAssembly*>& modules,
                                    DependencyCollector& collector) {
  const auto find_assembly = [&](std::uint32_t number) {
    return modules.contains(number) ? modules.at(number) : nullptr;
  };
  // A known scanner has no use for closures, whoever calls it.
  const auto is_by_test = [&](const LogEntry& entry) {
    return !entry.is_by_scanner && find_assembly(entry.caller) != nullptr &&
           find_assembly(entry.caller)->is_test_assembly;
  };
  std::map<const LoadedAssembly*, bool> scans; // The value is true if test code scanned the assembly.
  std::set<Dependency> dependencies;
  for (const LogEntry& entry : entries) {
    LoadedAssembly* loaded = find_assembly(entry.module);
    if (loaded == nullptr || entry.origin != Origin::user) {
      continue;
    }
    if (entry.event == Event::types_listed) {
      scans[loaded] |= is_by_test(entry);
      if (is_by_test(entry)) {
        dependencies.insert(
            {.kind = DependencyKind::generated_members,
             .path = loaded->path,
             .detail = GeneratedMembersDetail{{MemberKind::nested_types, true}, true, true}.encode()});
      }
    } else if (entry.event == Event::members_listed) {
      AssemblyFingerprint& assembly = *loaded->assembly;
      const Token type(entry.number);
      const MembersDetail lookup = read_member_query(entry);
      const MemberList list = lookup.list;
      const bool is_generated = assembly.get_token_hasher().is_generated(type);
      if (!is_generated && !fingerprint::may_match_generated_member(lookup)) {
        continue;
      }
      // After a scan, the next closure may be in any type.
      const Token owner =
          is_generated && scans.contains(loaded) ? Token() : fingerprint::find_user_type(assembly, type);
      const GeneratedMembersDetail query{list, is_generated || list.kind == MemberKind::nested_types,
                                         is_by_test(entry) || (scans.contains(loaded) && scans.at(loaded))};
      if (owner || scans.contains(loaded)) {
        dependencies.insert({DependencyKind::generated_members, loaded->path,
                             owner ? assembly.get_token_hasher().get_type_key(owner) : 0,
                             owner ? assembly.format_name(owner) : "", query.encode()});
      }
    }
  }
  for (const Dependency& dependency : dependencies) {
    collector.add_dependency(dependency);
  }
}

} // namespace td::analysis
