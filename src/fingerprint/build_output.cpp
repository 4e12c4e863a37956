#include "td/fingerprint/build_output.hpp"

#include "deps_file.hpp"
#include "directory_checksum.hpp"
#include "link_checker.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/debug_symbols.hpp"
#include "td/fingerprint/external_paths.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "td/fingerprint/resource_set.hpp"
#include "td/fingerprint/variables.hpp"
#include "web_manifest.hpp"
#include "xml_documentation.hpp"

#include <fmt/core.h>

namespace td::fingerprint {

namespace {

[[noreturn]] void throw_unknown_kind(DependencyKind kind) {
  throw Error(fmt::format("a dependency has the unknown kind {}", static_cast<int>(kind)));
}

} // namespace

BuildOutput::BuildOutput(AssemblyCache& cache, fs::path test_assembly)
    : m_cache(cache), m_test_assembly(std::move(test_assembly)) {}

std::optional<std::string> BuildOutput::encode_path(const fs::path& path) const {
  if (const std::optional<std::string> relative_path =
          get_relative_path(m_test_assembly.parent_path(), path)) {
    return std::string(k_in_output) + *relative_path;
  }
  const std::optional<std::string> relative_path = get_relative_path(m_cache.get_checkout().root, path);
  if (relative_path) {
    return std::string(k_in_repository) + *relative_path;
  }
  // The checkout may have been entered through a symbolic link.
  std::error_code ignored;
  const fs::path resolved = fs::weakly_canonical(path, ignored);
  return resolved.empty() || resolved == path ? std::nullopt : encode_path(resolved);
}

fs::path BuildOutput::decode_path(std::string_view path) const {
  if (!path.starts_with(k_in_output) && !path.starts_with(k_in_repository)) {
    if (const std::optional<fs::path> external = decode_external_path(m_cache.get_checkout(), path)) {
      return *external;
    }
  }
  const fs::path directory =
      path.starts_with(k_in_output) ? m_test_assembly.parent_path() : m_cache.get_checkout().root;
  const std::optional<std::string> relative_path =
      get_relative_path(directory, directory / path.substr(path.find('/') + 1));
  if (!relative_path || path.find('\0') != std::string_view::npos) {
    throw Error("the path of a dependency is outside the repository");
  }
  return *relative_path == "." ? directory : directory / *relative_path;
}

AssemblyFingerprint* BuildOutput::load_assembly(const std::string& path) {
  const auto found = m_assemblies.find(path);
  return found != m_assemblies.end() ? found->second
                                     : m_assemblies[path] = m_cache.load_assembly(decode_path(path));
}

std::map<std::string, AssemblyFingerprint*, std::less<>>
BuildOutput::load_referenced_assemblies(const std::string& path) {
  ReferencedAssemblies referenced{{"", load_assembly(path)}};
  for (std::vector<AssemblyFingerprint*> pending{referenced[""]}; !pending.empty();) {
    const Metadata& metadata = pending.back()->get_metadata();
    pending.pop_back();
    for (const Token row : metadata.get_rows(Table::assembly_ref)) {
      const std::string name(metadata.get_string(row, column::assembly_ref_name));
      if (m_cache.get_checkout().assemblies.contains(name + ".dll") && !referenced.contains(name)) {
        if (AssemblyFingerprint* reference =
                load_assembly(path.substr(0, path.rfind('/') + 1) + name + ".dll")) {
          pending.push_back(referenced[name] = reference);
        }
      }
    }
  }
  return referenced;
}

Hash BuildOutput::compute_links_checksum(const std::string& path) {
  const ReferencedAssemblies referenced = load_referenced_assemblies(path);
  Hasher cache_key;
  for (const auto& [name, reference] : referenced) {
    cache_key.add(reinterpret_cast<std::uintptr_t>(reference));
  }
  Hash& cached = load_assembly(path)->link_checksums[cache_key.finish()];
  return cached != 0 ? cached : cached = hash_unresolved_references(*load_assembly(path), referenced);
}

Hash BuildOutput::compute_lines_checksum(const Dependency& dependency) {
  const Token method = load_assembly(dependency.path)->get_token_hasher().find_method(dependency.key);
  try {
    const DebugSymbols& symbols = load_symbols(dependency.path);
    return method ? Hasher()
                        .add(symbols.find_source_position(method).first)
                        .add(symbols.get_sequence_points(method))
                        .finish()
                  : k_absent;
  } catch (const Error&) {
    return k_absent; // Without a PDB, a stack trace has no lines.
  }
}

std::set<Hash> BuildOutput::find_hook_types(const std::string& path) {
  std::set<Hash> keys;
  for (const auto& [name, assembly] : load_referenced_assemblies(path)) {
    for (const Token hook : assembly->get_hooks()) {
      if (hook.get_table() == Table::type_def) {
        keys.insert(assembly->get_token_hasher().get_type_key(hook));
      }
    }
    for (const Token derived_type : assembly->find_derived_types(keys)) {
      keys.insert(assembly->get_token_hasher().get_type_key(derived_type));
    }
  }
  return keys;
}

Hash BuildOutput::compute_file_checksum(const fs::path& path) {
  std::error_code error;
  Hasher hasher;
  const fs::file_status link = fs::symlink_status(path, error);
  if (!fs::exists(link)) {
    return k_absent;
  }
  if (fs::is_symlink(link)) {
    hasher.add(
        replace_all(fs::read_symlink(path, error).native(), m_cache.get_checkout().root.native(), "<root>"));
  }
  const fs::file_status status = fs::is_symlink(link) ? fs::status(path, error) : link;
  hasher.add(static_cast<Hash>(status.type()));
  if (!fs::is_regular_file(status)) {
    return hasher.finish();
  }
  if (path.native().ends_with(".deps.json")) {
    return hasher.add(m_cache.load_deps_file(path).get_checksum()).finish();
  }
  if (is_web_manifest(path)) {
    return hasher.add(hash_web_manifest(MappedFile(path).get_bytes(), m_cache.get_checkout().root)).finish();
  }
  // The executable bit of a packaged assembly is arbitrary, and has no effect.
  const bool is_program =
      (status.permissions() & fs::perms::owner_exec) != fs::perms::none && path.extension() != ".dll";
  return hasher.add(is_program ? 1 : 0).add(m_cache.hash_file(path)).finish();
}

Hash BuildOutput::compute_assembly_checksum(const Dependency& dependency) {
  AssemblyFingerprint* assembly = load_assembly(dependency.path);
  if (assembly == nullptr) {
    throw Error(fmt::format("{} is missing, or not an assembly of this repository",
                            decode_path(dependency.path).filename().string()));
  }
  switch (dependency.kind) {
  case DependencyKind::source_lines:
    return compute_lines_checksum(dependency);
  case DependencyKind::links:
    return compute_links_checksum(dependency.path);
  case DependencyKind::resource: {
    const ResourceDetail part = ResourceDetail::decode(dependency.detail);
    const ResourceSet* set =
        part.is_partial ? load_resource_set(m_cache, *assembly, dependency.name) : nullptr;
    return set != nullptr ? set->compute_checksum(part.key) : assembly->compute_checksum(dependency);
  }
  case DependencyKind::hooks:
    return assembly->compute_hooks_checksum(find_hook_types(dependency.path));
  default:
    return assembly->compute_checksum(dependency);
  }
}

Hash BuildOutput::compute_path_checksum(const Dependency& dependency) {
  const fs::path path = decode_path(dependency.path);
  std::error_code ignored;
  if (is_keyed_kind(dependency.kind)) {
    return fs::is_regular_file(path, ignored)
               ? load_keyed_file(m_cache, path).compute_checksum(dependency.kind, dependency.name)
               : k_absent;
  }
  switch (dependency.kind) {
  case DependencyKind::file:
    return compute_file_checksum(path);
  case DependencyKind::presence:
    // In a linked worktree ".git" is a file, which code that searches for the repository root accepts too.
    return !fs::exists(path, ignored)                                     ? k_absent
           : fs::is_directory(path, ignored) || path.filename() == ".git" ? k_is_directory
                                                                          : k_is_file;
  case DependencyKind::directory:
    return compute_directory_checksum(m_cache, path, DirectoryDetail::decode(dependency.detail));
  case DependencyKind::scratch: {
    const Hash value = fs::is_directory(path, ignored) ? compute_directory_checksum(m_cache, path)
                                                       : compute_file_checksum(path);
    return ScratchDetail::decode(dependency.detail).final_checksum == value ? k_absent : value;
  }
  case DependencyKind::loadable:
    return m_cache.get_checkout().documentation.contains(path.filename().string()) &&
                   fs::is_regular_file(path, ignored)
               ? hash_loadability(MappedFile(path).get_bytes())
               : compute_file_checksum(path);
  case DependencyKind::package_asset:
    return m_cache.load_deps_file(path).hash_assets(dependency.name);
  default:
    throw_unknown_kind(dependency.kind);
  }
}

Hash BuildOutput::compute_checksum(const Dependency& dependency) {
  switch (get_category(dependency.kind)) {
  case DependencyCategory::assembly:
    return compute_assembly_checksum(dependency);
  case DependencyCategory::file:
    return compute_path_checksum(dependency);
  case DependencyCategory::environment:
    return compute_variable_checksum(m_cache, dependency);
  case DependencyCategory::repository: {
    const auto& compute_source_checksum = m_cache.get_checkout().compute_source_checksum;
    return compute_source_checksum ? compute_source_checksum(dependency)
                                   : throw Error("the list of the repository's files is not available");
  }
  case DependencyCategory::marker:
    return dependency.checksum;
  case DependencyCategory::unknown:
    break;
  }
  throw_unknown_kind(dependency.kind);
}

bool BuildOutput::is_valid(const Dependency& dependency) {
  try {
    return compute_checksum(dependency) == dependency.checksum;
  } catch (const std::exception&) {
    return false;
  }
}

} // namespace td::fingerprint
