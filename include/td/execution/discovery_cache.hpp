#pragma once

#include "td/execution/module.hpp"

#include <functional>
#include <mutex>

namespace td::frameworks {
struct TestCase;
}

namespace td::execution {

// The discovered tests of each module, which several launchers share. Thread-safe.
class DiscoveryCache {
public:
  using TestCases = std::shared_ptr<const std::vector<frameworks::TestCase>>;

  // Returns the tests of `module`. If there are none yet, one thread calls `discover` and the others wait.
  TestCases get_tests(const Module& module, const std::function<TestCases()>& discover);
  // Discards the tests of `module`, whose assembly has changed. No launcher may be running it.
  void remove_tests(const Module& module);

private:
  struct Entry {
    std::mutex mutex;
    TestCases tests;
  };

  std::mutex m_mutex;
  std::map<fs::path, Entry> m_entries; // By test assembly.
};

} // namespace td::execution
