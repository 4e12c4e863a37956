#pragma once

#include "td/base/time.hpp"
#include "td/execution/module.hpp"
#include "td/frameworks/errors.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/arguments.hpp"

#include <memory>
#include <vector>

namespace td::execution {

class DiscoveryCache;

// Starts test hosts without MSBuild, for use by one thread. Each call starts a new host, and only that host
// gets the variables in `environment`, such as the tracer's. The state of the most recent module is cached.
class Launcher {
public:
  Launcher();
  explicit Launcher(std::shared_ptr<DiscoveryCache> discovery_cache);
  ~Launcher();

  // Returns the classes that the user's configuration runs. Throws UnfilteredRunRequired if no class filter
  // can select them safely, and Error if discovery fails.
  std::vector<TestClass> discover_tests(const Module& module, const platform::Environment& environment);
  // Runs exactly `classes`, which are among `discovered_classes`, one test at a time. Terminates the host
  // after `timeout`.
  ModuleResult run_classes(const Module& module, const std::vector<TestClass>& discovered_classes,
                           const std::vector<TestClass>& classes, const platform::Environment& environment,
                           Seconds timeout);

private:
  class ModuleSession;

  ModuleSession& get_session(const Module& module);

  std::shared_ptr<DiscoveryCache> m_discovery_cache;
  std::unique_ptr<ModuleSession> m_session;
};

// Runs the user's MSBuild targets that precede the tests of the built `module`, and applies their effects to
// its configuration. The targets that follow the tests run when the last copy of `module` is destroyed, which
// must happen before the calling thread exits. Does nothing if no target hooks the test run.
void prepare_recording(Module& module, const test_config::TestArguments& arguments);

} // namespace td::execution
