#include "loaded_assemblies.hpp"

#include "deployment.hpp"
#include "td/fingerprint/external_paths.hpp"

namespace td::analysis {

LoadedAssemblies::LoadedAssemblies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  read_modules(entries, collector);
  read_execution(entries, collector);
}

LoadedAssembly* LoadedAssemblies::find_assembly(const LogEntry& entry) const {
  const auto found = by_module.find(entry.module);
  return found == by_module.end() ? nullptr : found->second;
}

std::vector<LoadedAssembly*> LoadedAssemblies::list_assemblies() {
  std::vector<LoadedAssembly*> assemblies;
  assemblies.reserve(by_path.size());
  for (auto& [path, loaded] : by_path) {
    assemblies.push_back(&loaded);
  }
  return assemblies;
}

void LoadedAssemblies::read_modules(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::set<std::string> third_party_references;
  bool has_unknown_code = false;
  for (const LogEntry& entry : entries) {
    if (entry.event != Event::module_loaded) {
      continue;
    }
    // A module without a path is the runtime's, or was loaded from bytes, in which case the read of its file
    // is logged.
    const std::optional<std::string> path =
        entry.text.empty() ? std::nullopt : collector.get_build().encode_path(entry.text);
    if (AssemblyFingerprint* assembly = path ? collector.get_build().load_assembly(*path) : nullptr) {
      by_module[entry.module] = &by_path.try_emplace(*path, *path, assembly).first->second;
    } else if (!fs::exists(entry.text)) {
      has_unknown_code = has_unknown_code || !entry.text.empty() || entry.detail != 0;
    } else if (path || entry.text.find("/shared/Microsoft.") == std::string_view::npos) {
      third_party_references.merge(read_assembly_references(entry.text));
      if (path) {
        collector.add_dependency({.kind = DependencyKind::file, .path = *path});
      } else if (!fingerprint::is_system_path(collector.get_checkout(), entry.text)) {
        collector.add_dependency(
            {.kind = DependencyKind::file,
             .path = fingerprint::encode_external_path(collector.get_checkout(), entry.text)});
      }
    }
  }
  for (auto& [path, loaded] : by_path) {
    loaded.is_referenced_by_third_party =
        has_unknown_code || third_party_references.contains(fs::path(path).stem().string());
  }
}

void LoadedAssemblies::read_execution(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  for (const LogEntry& entry : entries) {
    has_read_line_numbers |= entry.event == Event::line_number_read && entry.origin == Origin::user;
    LoadedAssembly* owner = find_assembly(entry);
    const Token token(entry.number);
    if (owner == nullptr || !token) {
      continue;
    }
    if (entry.event == Event::type_loaded) {
      owner->types.insert(token);
    } else if (entry.event == Event::method_read) {
      collector.set_has_read_il();
      owner->executed[token].clear();
    } else if (entry.event == Event::method_compiled) {
      owner->executed[token].clear();
    } else if (entry.event == Event::method_probed) {
      // Each process that ran the method has separate hit flags.
      std::string& hit_flags = owner->executed.try_emplace(token, entry.text).first->second;
      for (std::size_t block = 0; block < std::min(hit_flags.size(), entry.text.size()); ++block) {
        hit_flags[block] = static_cast<char>(hit_flags[block] | entry.text[block]);
      }
    }
  }
}

} // namespace td::analysis
