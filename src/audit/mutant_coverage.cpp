#include "mutant_coverage.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/selection/recordings.hpp"

#include <algorithm>
#include <array>

namespace td::audit {

namespace {

constexpr std::array<std::string_view, 4> k_generated_suffixes{".g.cs", ".generated.cs", ".designer.cs",
                                                               "modelsnapshot.cs"};

bool is_generated_file(const std::string& path) {
  return std::ranges::any_of(k_generated_suffixes,
                             [&](std::string_view suffix) { return to_lower(path).ends_with(suffix); });
}

// A method or a type that is not generated.
struct Definition {
  std::string file; // Empty if it is unknown, as for an enum.
  bool is_covered = false;
};

using Definitions = std::map<assembly::Token, Definition>;

class MutantClassifier {
public:
  MutantClassifier(const suite::TestSuite& suite, const MapContents& map,
                   const std::vector<std::string>& tracked_files)
      : m_suite(suite), m_build(suite, map, {}) {
    std::ranges::remove_copy_if(tracked_files, std::inserter(m_source_files, m_source_files.end()),
                                is_generated_file);
    for (const suite::TestModule& module : suite.modules) {
      const Traces traces = selection::find_latest_recording(module.traces, module.configuration).traces;
      for (const Dependency* dependency : selection::collect_dependencies(map, traces)) {
        if (is_code_kind(dependency->kind) || is_type_kind(dependency->kind)) {
          m_covered_keys.insert(dependency->key);
        } else if (dependency->kind == DependencyKind::resource) {
          m_covered_names.insert(dependency->name);
        } else if (is_file_kind(dependency->kind)) {
          m_covered_names.insert(fs::path(dependency->path).filename().string());
        }
      }
    }
  }

  // Returns false if `mutant` is in generated code.
  bool classify_assembly_mutant(Mutant& mutant) {
    const auto [entry, is_new] = m_definitions.try_emplace(mutant.target.get());
    if (is_new) {
      entry->second = read_definitions(*mutant.target);
    }
    if (mutant.mutation.owner_token == 0) {
      mutant.is_covered = m_covered_names.contains(mutant.mutation.location); // The name of a resource.
      return true;
    }
    const auto definition = entry->second.find(assembly::Token(mutant.mutation.owner_token));
    if (definition == entry->second.end()) {
      return false;
    }
    mutant.is_covered = definition->second.is_covered;
    mutant.source_file = definition->second.file;
    return true;
  }

  // The same for a text file. It must be called after classify_assembly_mutant has seen all assemblies.
  bool classify_file_mutant(Mutant& mutant) const {
    const MutationTarget& target = *mutant.target;
    const auto methods = m_covered_lines.find(target.name);
    if (methods == m_covered_lines.end()) {
      mutant.is_covered = m_covered_names.contains(fs::path(target.name).filename().string());
    } else {
      const auto line = std::ranges::count(
                            std::string_view(target.original_bytes).substr(0, mutant.mutation.offset), '\n') +
                        1;
      // A line belongs to the last method that starts at or before it.
      const auto next = methods->second.upper_bound(static_cast<std::uint32_t>(line));
      mutant.is_covered = next != methods->second.begin() && std::prev(next)->second;
    }
    mutant.is_covered = mutant.is_covered || mutant.kind == k_revert_kind;
    return !is_generated_file(target.name);
  }

private:
  // Returns the source file of each method of the assembly at `path` that has one among the first-party
  // files. Returns std::nullopt without a portable PDB.
  std::optional<std::map<Hash, std::string>> read_method_files(fingerprint::BuildOutput& output,
                                                               const std::string& path) {
    std::map<Hash, std::string> files;
    try {
      for (const fingerprint::SourceMethod& method : output.find_source_methods(path, m_source_files)) {
        files.emplace(method.key, method.file);
        m_covered_lines[method.file][method.line] |= m_covered_keys.contains(method.key);
      }
    } catch (const Error&) {
      return std::nullopt;
    }
    return files;
  }

  Definitions read_definitions(const MutationTarget& target) {
    const auto module = std::ranges::find(
        m_suite.modules, target.paths.front().parent_path(),
        [](const suite::TestModule& other) { return other.tests.target.assembly.parent_path(); });
    fingerprint::BuildOutput& output =
        m_build.get_output(static_cast<std::size_t>(module - m_suite.modules.begin()));
    const std::string path = std::string(k_in_output) + target.name;
    fingerprint::AssemblyFingerprint* fingerprint = output.load_assembly(path);
    if (fingerprint == nullptr) {
      return {};
    }
    const std::optional<std::map<Hash, std::string>> files = read_method_files(output, path);
    const assembly::Metadata& metadata = fingerprint->get_metadata();
    fingerprint::TokenHasher& keys = fingerprint->get_token_hasher();
    Definitions definitions;
    for (const assembly::Token type : metadata.get_rows(assembly::Table::type_def)) {
      Definition type_definition{.is_covered = m_covered_keys.contains(keys.get_type_key(type))};
      bool has_code = false;
      for (const assembly::Token method : metadata.get_list(type, assembly::column::type_methods)) {
        const Hash key = keys.get_method_key(method);
        has_code = has_code || assembly::read_body(fingerprint->get_image(), method).has_value();
        if (!files || files->contains(key)) {
          type_definition.file = files ? files->at(key) : "";
          type_definition.is_covered = type_definition.is_covered || m_covered_keys.contains(key);
          definitions[method] = {type_definition.file, m_covered_keys.contains(key)};
        }
      }
      if (!files || !type_definition.file.empty() || (!has_code && !keys.is_generated(type))) {
        definitions[type] = std::move(type_definition);
      }
    }
    return definitions;
  }

  const suite::TestSuite& m_suite;
  suite::CurrentBuild m_build;
  std::set<std::string> m_source_files;
  std::set<Hash> m_covered_keys;         // Of methods and types.
  std::set<std::string> m_covered_names; // Of resources and files.
  // By file and first line, whether a method is covered.
  std::map<std::string, std::map<std::uint32_t, bool>> m_covered_lines;
  std::map<const MutationTarget*, Definitions> m_definitions;
};

} // namespace

void classify_mutants(MutantsByKind& mutants, const suite::TestSuite& suite, const MapContents& map,
                      const std::vector<std::string>& tracked_files) {
  MutantClassifier classifier(suite, map, tracked_files);
  MutantsByKind classified;
  for (const bool is_assembly : {true, false}) {
    for (const auto& [kind, candidates] : mutants) {
      for (Mutant mutant : candidates) {
        if (mutant.target->is_assembly == is_assembly &&
            (is_assembly ? classifier.classify_assembly_mutant(mutant)
                         : classifier.classify_file_mutant(mutant))) {
          classified[kind].push_back(std::move(mutant));
        }
      }
    }
  }
  mutants = std::move(classified);
}

} // namespace td::audit
