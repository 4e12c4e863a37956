#include "dependency_collector.hpp"

#include "td/base/error.hpp"
#include "td/fingerprint/variables.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

// Replaces the lookup of a name that does not exist and contains a secret by a dependency on all names.
void remove_secret_name(Dependency& dependency, BuildOutput& build, bool has_read_secret) {
  constexpr std::pair<DependencyKind, DependencyKind> k_replacements[] = {
      {DependencyKind::type_name, DependencyKind::types},
      {DependencyKind::resource, DependencyKind::resources},
      {DependencyKind::package_asset, DependencyKind::file},
      {DependencyKind::variable, DependencyKind::environment},
      {DependencyKind::configuration_key, DependencyKind::environment},
      {DependencyKind::configuration_section, DependencyKind::environment},
      {DependencyKind::program, DependencyKind::environment}};
  const auto* replacement =
      std::ranges::find(k_replacements, dependency.kind, &std::pair<DependencyKind, DependencyKind>::first);
  // With a detail, it is a key of the resource that is absent, and not the name.
  if (replacement != std::end(k_replacements) && dependency.checksum == k_absent &&
      dependency.detail.empty() &&
      fingerprint::contains_secret(build.get_cache().get_checkout(), dependency.name, has_read_secret)) {
    dependency = {.kind = replacement->second, .path = dependency.path};
    dependency.checksum = build.compute_checksum(dependency);
  }
}

// Replaces the lookup of a member name that may be a secret by a dependency on the entire list.
void remove_secret_member_name(Dependency& dependency, BuildOutput& build, bool has_read_secret) {
  if (dependency.kind != DependencyKind::members) {
    return;
  }
  if (const MembersDetail query = MembersDetail::decode(dependency.detail);
      !query.name.empty() &&
      fingerprint::may_reveal_secret(build.get_cache().get_checkout(), query.name, has_read_secret)) {
    dependency.detail = MembersDetail{query.list}.encode();
    dependency.checksum = build.compute_checksum(dependency);
  }
}

} // namespace

void DependencyCollector::add_if_computable(Dependency dependency) {
  try {
    dependency.checksum = m_build.compute_checksum(dependency);
  } catch (const Error&) {
    dependency.checksum = k_was_removed;
  }
  add_with_checksum(std::move(dependency));
}

Observation DependencyCollector::take_observation() {
  std::vector<Dependency>& dependencies = m_observation.dependencies;
  for (Dependency& dependency : dependencies) {
    remove_secret_name(dependency, m_build, has_read_secret);
    remove_secret_member_name(dependency, m_build, has_read_secret);
  }
  std::ranges::sort(dependencies);
  dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());
  return std::move(m_observation);
}

} // namespace td::analysis
