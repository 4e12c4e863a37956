#include "why_file.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/coverage/source_index.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

namespace {

// Returns, by class name, the methods of `file` that the class ran, and whether it read the file.
std::map<std::string, std::set<std::string>> find_file_uses(const Session& session,
                                                            const suite::TestModule& module,
                                                            const std::string& file,
                                                            const std::set<Hash>& methods) {
  const msbuild::Workspace& workspace = session.suite.workspace;

  const bool is_copied = std::ranges::any_of(
      workspace.projects, [&](const msbuild::Project& project) { return project.copied.contains(file); });
  const std::string name = fs::path(file).filename().string();
  const auto is_file_read = [&](const Dependency& dependency) {
    return dependency.path == std::string(k_in_repository) + file ||
           (is_copied && dependency.path.starts_with(k_in_output) && dependency.path.ends_with("/" + name)) ||
           (dependency.kind == DependencyKind::resource &&
            dependency.name.ends_with("." + replace_all(name, ".resx", ".resources")));
  };
  std::map<std::string, std::set<std::string>> uses;
  for (const Trace* trace : selection::find_latest_recording(module.traces, module.configuration).traces) {
    for (const DependencyId id :
         trace->is_discovery() ? std::vector<DependencyId>() : trace->get_dependency_ids()) {
      const Dependency& dependency = session.map.dependencies[id];
      if (is_code_kind(dependency.kind) && methods.contains(dependency.key)) {
        uses[trace->class_name].insert(dependency.name);
      } else if (is_file_read(dependency)) {
        uses[trace->class_name].insert("reads it");
      }
    }
  }
  return uses;
}

} // namespace

void explain_file(const Session& session, const std::string& file) {
  if (session.map_error) {
    throw Error(*session.map_error);
  }
  const std::set<Hash> methods = coverage::find_recorded_methods(session.map, file);
  std::size_t class_count = 0;
  for (const suite::TestModule& module : session.suite.modules) {
    for (const auto& [class_name, uses] : find_file_uses(session, module, file, methods)) {
      session.terminal.print_message(fmt::format("{} ({}): {}", class_name, module.tests.target.framework,
                                                 join({uses.begin(), uses.end()}, ", ")));
      ++class_count;
    }
  }
  session.terminal.print_message(
      fmt::format("{} covered {} in the recording.",
                  class_count == 0 ? "No class" : format_count(class_count, "class", "classes"), file));
}

} // namespace td::commands
