#include "td/suite/build.hpp"

#include "freshness.hpp"
#include "td/base/text.hpp"
#include "td/selection/recordings.hpp"
#include "td/suite/project_graph.hpp"

namespace td::suite {

void build_modules(const TestSuite& suite, const std::vector<const TestModule*>& modules,
                   const MapContents& map, const selection::Pruner& pruner,
                   const std::vector<std::string>& changed_paths, Logger& logger) {
  if (modules.empty()) {
    return;
  }
  if (suite.arguments.no_build) {
    return require_fresh_build(suite, modules, changed_paths, logger);
  }
  std::set<std::size_t> test_projects;
  Traces traces;
  for (const TestModule* module : modules) {
    test_projects.insert(suite.find_project_index(*module));
    traces.insert(traces.end(), module->traces.begin(), module->traces.end());
  }
  std::vector<fs::path> projects;
  for (const std::size_t index :
       pruner.add_plugin_projects(std::move(test_projects), selection::collect_dependencies(map, traces))) {
    projects.push_back(suite.workspace.projects[index].path);
  }
  logger.print_progress("Building.");
  // The user's targets and loggers may emit logging commands for the CI system, as versioning tools do.
  for (const std::string& line :
       split(msbuild::build_projects(suite.workspace, suite.arguments.build, projects), '\n')) {
    if (line.starts_with("##") || line.starts_with("::")) {
      logger.forward_command(line);
    }
  }
}

void build_all_modules(const TestSuite& suite, const MapContents& map, Logger& logger) {
  std::vector<const TestModule*> modules;
  modules.reserve(suite.modules.size());
  for (const TestModule& module : suite.modules) {
    modules.push_back(&module);
  }
  build_modules(suite, modules, map, make_pruner(suite, {}), {}, logger);
}

} // namespace td::suite
