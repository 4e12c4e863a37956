#include "trace_reader.hpp"

#include "td/assembly/probe_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::coverage {

namespace {

// Returns the keys of the methods among `ids` that are startup inputs, if an input is stale in `output`. The
// changed startup may no longer call them.
std::set<Hash> find_startup_input_keys(const MapContents& map, const std::vector<DependencyId>& ids,
                                       fingerprint::BuildOutput& output) {
  std::set<Hash> input_hashes;
  for (const DependencyId id : ids) {
    if (map.dependencies[id].kind == DependencyKind::startup_input) {
      input_hashes.insert(map.dependencies[id].key);
    }
  }
  std::set<Hash> keys;
  bool has_stale_input = false;
  for (const DependencyId id : ids) {
    const Dependency& dependency = map.dependencies[id];
    if (!input_hashes.empty() && input_hashes.contains(hash_dependency(dependency))) {
      has_stale_input = has_stale_input || !output.is_valid(dependency);
      if (is_code_kind(dependency.kind)) {
        keys.insert(dependency.key);
      }
    }
  }
  return has_stale_input ? keys : std::set<Hash>();
}

// Returns true if `dependency` proves that the run in `covered` takes the same course in the edited method.
bool proves_same_course(const Dependency& dependency, const analysis::CoveredMethod& covered) {
  // Pure field initializers have no branch and cannot throw, so they run whenever the rest does.
  return dependency.key == covered.key &&
         (dependency.kind == DependencyKind::blocks ||
          (dependency.kind == DependencyKind::method && covered.encoded_flags.empty() &&
           MethodDetail::decode(dependency.detail).omits_pure_initializers));
}

} // namespace

bool has_coverage(const MapContents& map, const Trace& trace) {
  return std::ranges::any_of(trace.get_dependency_ids(), [&](DependencyId id) {
    return analysis::is_coverage_proof(map.dependencies[id]);
  });
}

OutdatedMethods TraceReader::add_trace(const Trace& trace, bool may_be_confirmed) {
  const std::vector<DependencyId> ids = trace.get_dependency_ids();
  const std::set<Hash> input_keys =
      may_be_confirmed ? find_startup_input_keys(m_map, ids, m_output) : std::set<Hash>();
  const std::set<std::string> labels{
      trace.batch_size > 1 ? fmt::format("{} (in a batch of {})", trace.class_name, trace.batch_size)
                           : trace.class_name};
  OutdatedMethods outdated;
  for (const DependencyId id : ids) {
    const Dependency& marker = m_map.dependencies[id];
    if (marker.kind != DependencyKind::covered_code || marker.path.empty() ||
        m_completed_markers.contains(id)) {
      continue;
    }
    AssemblyCoverage* coverage = m_assemblies.find_assembly(m_module, marker.path);
    if (coverage == nullptr) {
      continue;
    }
    fingerprint::AssemblyFingerprint& owner = coverage->get_fingerprint();
    bool is_completed = true;
    for (const analysis::CoveredMethod& covered : analysis::decode_covered_methods(marker.detail)) {
      const assembly::Token method = owner.get_token_hasher().find_method(covered.key);
      const auto is_proof = [&](DependencyId other_id) {
        const Dependency& dependency = m_map.dependencies[other_id];
        return proves_same_course(dependency, covered) && dependency.path == marker.path &&
               m_output.is_valid(dependency);
      };
      const std::optional<assembly::MethodBody> body =
          method ? read_body(owner.get_image(), method) : std::nullopt;
      const bool applies = body && !input_keys.contains(covered.key) &&
                           (analysis::compute_short_checksum(owner, method) == covered.short_checksum ||
                            std::ranges::any_of(ids, is_proof));
      if (applies) {
        coverage->add_flags(method, assembly::ProbeLayout(*body).decode_flags(covered.encoded_flags), labels);
      } else {
        outdated.insert(covered);
      }
      is_completed = is_completed && applies && !coverage->is_changed(method);
    }
    if (is_completed) {
      m_completed_markers.insert(id);
    }
  }
  return outdated;
}

} // namespace td::coverage
