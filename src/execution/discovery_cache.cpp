#include "td/execution/discovery_cache.hpp"

namespace td::execution {

DiscoveryCache::TestCases DiscoveryCache::get_tests(const Module& module,
                                                    const std::function<TestCases()>& discover) {
  std::unique_lock cache_lock(m_mutex);
  Entry& entry = m_entries[module.target.assembly];
  cache_lock.unlock();
  const std::lock_guard entry_lock(entry.mutex);
  if (!entry.tests) {
    entry.tests = discover();
  }
  return entry.tests;
}

void DiscoveryCache::remove_tests(const Module& module) {
  const std::lock_guard lock(m_mutex);
  m_entries.erase(module.target.assembly);
}

} // namespace td::execution
