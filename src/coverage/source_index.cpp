#include "td/coverage/source_index.hpp"

#include "td/base/error.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/debug_symbols.hpp"

#include <span>

namespace td::coverage {

namespace {

// The name of an assembly and its target framework follow.
constexpr std::string_view k_metadata_prefix = "sources ";

// An entry is the hash of a file's path, the number of its methods, and their keys.
std::string index_assembly(fingerprint::BuildOutput& output, const std::string& path, const fs::path& root) {
  fingerprint::AssemblyFingerprint* assembly = output.load_assembly(path);
  if (assembly == nullptr) {
    return {};
  }
  const fingerprint::DebugSymbols symbols(assembly->get_image(), output.decode_path(path), root);
  std::map<Hash, std::vector<Hash>> keys_by_file;
  for (const assembly::Token method : assembly->get_metadata().get_rows(assembly::Table::method_def)) {
    if (const std::string file = symbols.find_source_position(method).first; !file.empty()) {
      keys_by_file[hash_bytes(file)].push_back(assembly->get_token_hasher().get_method_key(method));
    }
  }
  std::vector<Hash> values;
  for (const auto& [file, keys] : keys_by_file) {
    values.insert(values.end(), {file, keys.size()});
    values.insert(values.end(), keys.begin(), keys.end());
  }
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Hash)};
}

} // namespace

std::map<std::string, std::string> index_source_files(const suite::TestSuite& suite,
                                                      const std::set<std::size_t>& modules,
                                                      suite::CurrentBuild& build) {
  std::map<std::string, std::string> metadata;
  for (const std::size_t module : modules) {
    const msbuild::Target& tests = suite.modules[module].tests.target;
    for (const auto& [name, version] : build.get_cache().get_checkout().assemblies) {
      const std::string key = std::string(k_metadata_prefix) + name + " " + tests.framework;
      if (metadata.contains(key) || !fs::is_regular_file(tests.assembly.parent_path() / name)) {
        continue;
      }
      try {
        metadata[key] = index_assembly(build.get_output(module), std::string(k_in_output) + name,
                                       suite.repository.get_root());
      } catch (const Error&) {
        metadata[key].clear();
      }
    }
  }
  return metadata;
}

std::set<Hash> find_recorded_methods(const MapContents& map, const std::string& file) {
  std::set<Hash> keys;
  for (const auto& [name, blob] : map.metadata) {
    std::vector<Hash> values(name.starts_with(k_metadata_prefix) ? blob.size() / sizeof(Hash) : 0);
    blob.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Hash));
    for (std::span<const Hash> rest = values; rest.size() >= 2 && rest[1] <= rest.size() - 2;
         rest = rest.subspan(2 + rest[1])) {
      if (const std::span<const Hash> methods = rest.subspan(2, rest[1]); rest[0] == hash_bytes(file)) {
        keys.insert(methods.begin(), methods.end());
      }
    }
  }
  return keys;
}

} // namespace td::coverage
