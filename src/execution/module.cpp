#include "td/execution/module.hpp"

#include "common/compatibility.hpp"
#include "common/imports.hpp"
#include "td/frameworks/registry.hpp"
#include "td/test_config/digests.hpp"
#include "td/test_config/sources.hpp"
#include "td/test_config/summary.hpp"

#include <algorithm>

namespace td::execution {

namespace {

Module configure_module(const msbuild::Workspace& workspace, const msbuild::Project& project,
                        const msbuild::Target& target, const test_config::TestArguments& arguments,
                        const StringList& hooks) {
  const FrameworkAdapter& adapter = frameworks::detect_framework(target);
  Configuration configuration =
      test_config::read_configuration(target, arguments, frameworks::get_conventions(adapter));
  configuration.scope = test_config::get_command_scope(workspace);
  configuration.hooks = hooks;
  Module module{.target = target,
                .name = test_config::format_path(workspace.root, target.project),
                .description = describe_framework(adapter, configuration.runner),
                .kept = test_config::summarize_configuration(configuration, arguments, workspace.root),
                .configuration_digests =
                    test_config::compute_digests(configuration, project, target, workspace.root),
                .platform_arguments = configuration.options.to_arguments(),
                .adapter = &adapter};
  set_configuration(module, std::move(configuration));
  return module;
}

} // namespace

std::vector<Module> configure_modules(const msbuild::Workspace& workspace,
                                      const test_config::TestArguments& arguments) {
  std::vector<Module> modules;
  for (const msbuild::Project& project : workspace.projects) {
    if (std::ranges::none_of(project.targets, &msbuild::Target::is_test)) {
      continue;
    }
    const StringList hooks = test_config::find_test_hooks(workspace, project);
    for (const msbuild::Target& target : project.targets) {
      if (target.is_test) {
        modules.push_back(configure_module(workspace, project, target, arguments, hooks));
      }
    }
  }
  return modules;
}

} // namespace td::execution
