#pragma once

#include "imports.hpp"
#include "td/analysis/log_analysis.hpp"

namespace td::analysis {

// Accumulates the Observation of one trace log.
class DependencyCollector {
public:
  explicit DependencyCollector(BuildOutput& build) : m_build(build) {}

  // Adds `dependency` with its current checksum. Throws Error if that cannot be computed.
  void add_dependency(Dependency dependency) {
    dependency.checksum = m_build.compute_checksum(dependency);
    add_with_checksum(std::move(dependency));
  }
  void add_with_checksum(Dependency dependency) {
    m_observation.dependencies.push_back(std::move(dependency));
  }

  // Adds a dependency on the pipeline, compose and other files that may configure what `cause` leads to.
  void add_unaccounted_files(const std::string& cause) {
    add_if_computable({.kind = DependencyKind::unaccounted_files, .name = cause});
  }
  // Adds `dependency` with its current checksum or, if that cannot be computed, with one that is never valid.
  void add_if_computable(Dependency dependency);
  // Only the first `reason` is kept.
  void set_untraceable(std::string reason) {
    assign_if_empty(m_observation.untraceable_reason, std::move(reason));
  }
  void set_has_read_il() { m_observation.has_read_il = true; }

  BuildOutput& get_build() const { return m_build; }
  const Checkout& get_checkout() const { return m_build.get_cache().get_checkout(); }
  Observation& get_observation() { return m_observation; }

  // The following fields are results of one pass that a later pass uses.
  bool has_read_secret = false;
  bool has_native_child = false;
  // Names of the CI system's variables in executed code, command lines and scripts.
  std::set<std::string> mentioned_variables;
  // The file names of the assemblies whose entry point ran.
  std::set<std::string> started_assemblies;
  Observation take_observation();

private:
  static void assign_if_empty(std::string& target, std::string text) {
    if (target.empty()) {
      target = std::move(text);
    }
  }

  BuildOutput& m_build;
  Observation m_observation;
};

// Adds the names of the CI system's variables that occur in `text` to `collector.mentioned_variables`.
void find_mentioned_variables(std::string_view text, DependencyCollector& collector);

} // namespace td::analysis
