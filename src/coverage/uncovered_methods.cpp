#include "td/coverage/uncovered_methods.hpp"

#include "td/base/error.hpp"
#include "td/model/dependency_detail.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::coverage {

namespace {

// The low half of a method's checksum. A collision only omits a method from an informational list.
using ShortChecksum = std::uint32_t;

// A first-party assembly in the output directory of one test module.
struct AssemblyCopy {
  const msbuild::Project* project;
  std::size_t module;
  std::string path;
  std::string metadata_key;
};

// Returns one copy of each assembly for each target framework, among the modules that `is_built` accepts.
std::vector<AssemblyCopy> find_assembly_copies(const suite::TestSuite& suite,
                                               const std::function<bool(std::size_t)>& is_built) {
  std::vector<AssemblyCopy> copies;
  std::set<std::string> keys;
  for (const msbuild::Project& project : suite.workspace.projects) {
    const std::string name =
        project.targets.empty() ? "" : project.targets.front().assembly.filename().string();
    for (std::size_t module = 0; module < suite.modules.size(); ++module) {
      const msbuild::Target& tests = suite.modules[module].tests.target;
      std::string key =
          fmt::format("methods {} {} {}", name, tests.framework, tests.get_property("Configuration"));
      if (is_built(module) && !keys.contains(key) &&
          fs::is_regular_file(tests.assembly.parent_path() / name)) {
        keys.insert(key);
        copies.push_back({&project, module, std::string(k_in_output) + name, std::move(key)});
      }
    }
  }
  return copies;
}

// The stale dependencies of all classes: the changed code that a recorded test covers.
struct CoveredChanges {
  std::set<Hash> keys;
  std::set<std::string> type_names; // A new override or member may run without a new call.
  std::set<std::string> paths;
};

CoveredChanges collect_covered_changes(const MapContents& map, const TestPlan& plan) {
  CoveredChanges changes;
  for (const ModuleSelection& module : plan) {
    for (const ClassSelection& test_class : module.classes) {
      for (const DependencyId id : test_class.stale_dependencies) {
        const Dependency& dependency = map.dependencies[id];
        changes.keys.insert(dependency.key);
        changes.paths.insert(dependency.path);
        if (is_type_kind(dependency.kind)) {
          changes.type_names.insert(dependency.name);
        }
      }
    }
  }
  return changes;
}

struct Candidate {
  fingerprint::SourceMethod method;
  bool is_changed;
  bool is_covered;
};

// New code is in no trace. It counts as covered if a covered changed method calls its name.
void propagate_coverage(std::vector<Candidate>& candidates) {
  std::multimap<std::string_view, Candidate*> by_name;
  std::vector<Candidate*> pending;
  for (Candidate& candidate : candidates) {
    by_name.emplace(candidate.method.name, &candidate);
    by_name.emplace(candidate.method.label, &candidate);
    if (candidate.is_covered) {
      pending.push_back(&candidate);
    }
  }
  while (!pending.empty()) {
    const fingerprint::SourceMethod& caller = pending.back()->method;
    pending.pop_back();
    std::vector<std::string> names = caller.calls;
    names.push_back(caller.label); // Its lambdas and its state machine have the same label.
    for (const std::string& name : names) {
      for (auto [callee, end] = by_name.equal_range(name); callee != end; ++callee) {
        if (!std::exchange(callee->second->is_covered, true)) {
          pending.push_back(callee->second);
        }
      }
      by_name.erase(name);
    }
  }
}

// `td test --record` stores traces of changed methods, and leaves the index of main.
void mark_recorded_methods(const MapContents& map, std::vector<Candidate>& candidates) {
  std::map<Hash, Candidate*> uncovered;
  for (Candidate& candidate : candidates) {
    if (candidate.is_changed && !candidate.is_covered) {
      uncovered[candidate.method.key] = &candidate;
    }
  }
  if (uncovered.empty()) {
    return;
  }
  for (const Dependency& dependency : map.dependencies) {
    if (const auto found = uncovered.find(dependency.key);
        is_code_kind(dependency.kind) && found != uncovered.end()) {
      const Hash checksum = dependency.kind == DependencyKind::blocks
                                ? BlocksDetail::decode(dependency.detail).method_checksum
                                : dependency.checksum;
      found->second->is_changed = found->second->is_changed && checksum != found->second->method.checksum;
    }
  }
}

bool has_validated_classes(const ModuleSelection& module) {
  return module.is_validated && !module.classes.empty();
}

} // namespace

std::map<std::string, std::string> index_methods(const suite::TestSuite& suite, suite::CurrentBuild& build) {
  std::map<std::string, std::string> metadata;
  for (const AssemblyCopy& copy : find_assembly_copies(suite, [](std::size_t) { return true; })) {
    const std::vector<Hash> checksums = build.get_output(copy.module).compute_method_checksums(copy.path);
    std::vector<ShortChecksum> index(checksums.begin(), checksums.end());
    std::ranges::sort(index);
    metadata[copy.metadata_key].assign(reinterpret_cast<const char*>(index.data()),
                                       index.size() * sizeof(ShortChecksum));
  }
  return metadata;
}

std::vector<fingerprint::SourceMethod> find_uncovered_methods(const suite::TestSuite& suite,
                                                              const MapContents& map, const TestPlan& plan,
                                                              const std::set<std::string>& changed_paths,
                                                              suite::CurrentBuild& build, Logger& logger) {
  if (std::ranges::any_of(plan, [](const ModuleSelection& module) {
        return module.action != ModuleAction::skip && !has_validated_classes(module);
      })) {
    return {};
  }
  const CoveredChanges covered = collect_covered_changes(map, plan);
  std::vector<Candidate> candidates;
  for (const AssemblyCopy& copy :
       find_assembly_copies(suite, [&](std::size_t module) { return has_validated_classes(plan[module]); })) {
    const auto entry = map.metadata.find(copy.metadata_key);
    const auto is_source = [&](const std::string& path) {
      return copy.project->sources.contains(path) || copy.project->can_include_file(path);
    };
    if (entry == map.metadata.end() ||
        (!covered.paths.contains(copy.path) && std::ranges::none_of(changed_paths, is_source))) {
      continue;
    }
    std::vector<ShortChecksum> index(entry->second.size() / sizeof(ShortChecksum));
    entry->second.copy(reinterpret_cast<char*>(index.data()), index.size() * sizeof(ShortChecksum));
    try {
      for (fingerprint::SourceMethod& method :
           build.get_output(copy.module).find_source_methods(copy.path, changed_paths, covered.keys)) {
        const bool is_changed =
            !std::ranges::binary_search(index, static_cast<ShortChecksum>(method.checksum));
        const bool is_covered =
            is_changed && (copy.project->targets.front().is_test || covered.keys.contains(method.key) ||
                           covered.type_names.contains(method.label.substr(0, method.label.rfind('.'))));
        candidates.push_back({std::move(method), is_changed, is_covered});
      }
    } catch (const Error& error) {
      logger.print_detail(
          fmt::format("Cannot list the uncovered changes in {}: {}", copy.path, error.what()));
    }
  }
  propagate_coverage(candidates);
  mark_recorded_methods(map, candidates);
  std::vector<fingerprint::SourceMethod> uncovered;
  std::set<std::string> labels;
  for (auto& [method, is_changed, is_covered] : candidates) {
    if (is_changed && !is_covered && labels.insert(method.label).second) {
      uncovered.push_back(std::move(method));
    }
  }
  return uncovered;
}

} // namespace td::coverage
