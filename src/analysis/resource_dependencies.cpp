// Derives dependencies from the resources that ResourceManager opened. The log identifies the set of a lookup
// by the offset of its data section, so sets with equal offsets share their lookups.

#include "dependency_passes.hpp"
#include "td/fingerprint/resource_set.hpp"
#include "td/fingerprint/variables.hpp"
#include "td/model/dependency_detail.hpp"

namespace td::analysis {

namespace {

class ResourceAnalysis {
public:
  ResourceAnalysis(const std::vector<LogEntry>& entries, DependencyCollector& collector)
      : m_collector(collector) {
    for (const LogEntry& entry : entries) {
      if (entry.event == Event::module_loaded && !entry.text.empty()) {
        m_module_paths[entry.module] = entry.text;
      } else if (entry.event == Event::resource_set_requested) {
        m_requests.emplace(entry.module, entry.text);
      } else if (entry.event == Event::resource_key_read) {
        m_keys_by_offset[entry.number].emplace(entry.text);
      } else if (entry.event == Event::resource_set_listed) {
        m_listed_offsets.insert(entry.number);
      }
    }
  }

  void collect_dependencies() {
    BuildOutput& build = m_collector.get_build();
    for (const auto& [module, name] : m_requests) {
      const std::optional<std::string> path =
          m_module_paths.contains(module) ? build.encode_path(m_module_paths[module]) : std::nullopt;
      // Without one, the module is a file dependency.
      if (const AssemblyFingerprint* assembly = path ? build.load_assembly(*path) : nullptr) {
        for (const ResourceDetail& part :
             list_parts(fingerprint::load_resource_set(build.get_cache(), *assembly, name))) {
          m_collector.add_dependency(
              {.kind = DependencyKind::resource, .path = *path, .name = name, .detail = part.encode()});
        }
      }
    }
  }

private:
  // Returns the parts that were read of `set`, which is null for an absent or unsupported resource.
  std::vector<ResourceDetail> list_parts(const fingerprint::ResourceSet* set) {
    if (set == nullptr || m_listed_offsets.contains(0) || m_listed_offsets.contains(set->get_data_offset())) {
      return {ResourceDetail()};
    }
    std::vector<ResourceDetail> parts{{.is_partial = true}};
    for (const std::string& key : m_keys_by_offset[set->get_data_offset()]) {
      // A key that the set has is in the build's inputs. Any other may come from data.
      if (set->compute_checksum(key) == k_absent
              ? fingerprint::may_reveal_secret(m_collector.get_checkout(), key, m_collector.has_read_secret)
              : fingerprint::contains_secret(m_collector.get_checkout(), key)) {
        return {ResourceDetail()};
      }
      parts.push_back({true, key});
    }
    return parts;
  }

  DependencyCollector& m_collector;
  std::map<std::uint32_t, std::string_view> m_module_paths;
  std::set<std::pair<std::uint32_t, std::string>> m_requests; // Module numbers and resource names.
  std::map<std::uint32_t, std::set<std::string>> m_keys_by_offset;
  std::set<std::uint32_t> m_listed_offsets;
};

} // namespace

void collect_resource_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  ResourceAnalysis(entries, collector).collect_dependencies();
}

} // namespace td::analysis
