#include "td/suite/current_build.hpp"

#include "checkout.hpp"

namespace td::suite {

CurrentBuild::CurrentBuild(const TestSuite& suite, const MapContents& map, const selection::Rules& rules)
    : m_suite(suite), m_map(map), m_cache(make_checkout(suite, rules)) {}

fingerprint::BuildOutput& CurrentBuild::get_output(std::size_t module) {
  return m_outputs.try_emplace(module, m_cache, m_suite.modules[module].tests.target.assembly).first->second;
}

selection::TraceValidator CurrentBuild::make_validator(std::size_t module) {
  return {
      m_map, m_suite.modules[module].traces, m_suite.modules[module].configuration,
      [&output = get_output(module)](const Dependency& dependency) { return output.is_valid(dependency); }};
}

const fingerprint::Explanation& CurrentBuild::explain_change(std::size_t module, DependencyId id) {
  const auto [entry, is_new] = m_explanations.try_emplace({module, id});
  if (is_new) {
    entry->second = get_output(module).explain_change(m_map.dependencies[id]);
  }
  return entry->second;
}

} // namespace td::suite
