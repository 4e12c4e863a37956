#include "td/fingerprint/compiled_sources.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/base/varint.hpp"
#include "td/fingerprint/debug_symbols.hpp"

#include <pugixml.hpp>

#include <openssl/evp.h>

#include <algorithm>
#include <functional>
#include <map>

namespace td::fingerprint {

namespace {

// Pairs of a prefix in the PDB and the directory in the repository that it replaces.
using PathMap = std::set<std::pair<std::string, std::string>>;

bool has_checksum(const fs::path& path, assembly::Bytes checksum) {
  const std::array algorithms{EVP_md5(), EVP_sha1(), EVP_sha256(), EVP_sha384(), EVP_sha512()};
  const auto* algorithm = std::ranges::find(algorithms, static_cast<int>(checksum.size()),
                                            [](const EVP_MD* digest) { return EVP_MD_size(digest); });
  if (algorithm == algorithms.end() || !fs::is_regular_file(path)) {
    return false;
  }
  const MappedFile file(path);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_Digest(file.get_bytes().data(), file.get_bytes().size(), digest.data(), &size, *algorithm, nullptr);
  return checksum == assembly::Bytes(reinterpret_cast<const char*>(digest.data()), size);
}

std::string_view get_file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Returns the length of the longest sequence of complete path components that ends both `left` and `right`.
std::size_t get_common_suffix_length(const std::string& left, const std::string& right) {
  std::size_t start = 0;
  while (!("/" + left).ends_with("/" + right.substr(start))) {
    start = right.find('/', start);
    if (start++ == std::string::npos) {
      return 0;
    }
  }
  return right.size() - start;
}

// Infers the compiler's PathMap, which may have been given only on the build's command line, by pairing each
// source with the document that has the longest common suffix.
PathMap infer_path_map(const DebugSymbols& symbols, const fs::path& root, const ProjectSources& project) {
  std::multimap<std::string_view, const DebugSymbols::Source*> documents;
  for (const DebugSymbols::Source& document : symbols.get_sources()) {
    if (document.path && project.sources.contains(*document.path)) {
      continue;
    }
    documents.emplace(get_file_name(document.compiler_path), &document);
  }
  PathMap path_map;
  for (const std::string& source : project.sources) {
    // A mapped prefix ends at the project's directory or above it.
    const std::size_t minimum_length = get_relative_path(project.directory, source).value_or("").size();
    const DebugSymbols::Source* best = nullptr;
    std::pair<bool, std::size_t> best_score;
    for (auto [entry, end] = documents.equal_range(get_file_name(source)); entry != end; ++entry) {
      const DebugSymbols::Source& document = *entry->second;
      const std::pair score(has_checksum(root / source, document.checksum),
                            get_common_suffix_length(document.compiler_path, source));
      if (score.second >= minimum_length && score > best_score) {
        best = &document;
        best_score = score;
      }
    }
    if (best != nullptr) {
      path_map.emplace(best->compiler_path.substr(0, best->compiler_path.size() - best_score.second),
                       source.substr(0, source.size() - best_score.second));
    }
  }
  return path_map;
}

// Returns the files of `project` that `document` may stand for.
std::vector<std::string> resolve_document(const DebugSymbols::Source& document, const PathMap& path_map,
                                          const ProjectSources& project) {
  const auto is_compared = [&](const std::string& path) {
    return project.sources.contains(path) || project.changed_paths.contains(path);
  };
  if (document.path && is_compared(*document.path)) {
    return {*document.path};
  }
  std::vector<std::string> paths;
  for (const auto& [prefix, directory] : path_map) {
    if (document.compiler_path.starts_with(prefix)) {
      paths.push_back(directory + document.compiler_path.substr(prefix.size()));
    }
  }
  std::erase_if(paths, std::not_fn(is_compared));
  return paths;
}

void add_resources(const fs::path& file, std::vector<std::string>& resources) {
  const MappedFile bytes(file);
  const assembly::Image image(bytes.get_bytes());
  for (const assembly::Token row : image.get_metadata().get_rows(assembly::Table::manifest_resource)) {
    resources.emplace_back(image.get_resource(row));
  }
}

// A .resources file stores a string as its length, seven bits to a byte, and its UTF-8 text.
std::string encode_resource_string(std::string_view text) {
  std::string encoded;
  append_varint(encoded, text.size());
  return encoded.append(text);
}

bool contains_resx_strings(const std::string& resource, const pugi::xml_document& resx) {
  return std::ranges::all_of(resx.document_element().children("data"), [&](const pugi::xml_node data) {
    const std::string_view value = data.child_value("value");
    const bool is_compared = data.attribute("type").empty() && data.attribute("mimetype").empty() &&
                             value == trim(value) && value.find_first_of("\r\n") == std::string_view::npos &&
                             data.child("value").first_child() == data.child("value").last_child();
    return !is_compared || resource.find(encode_resource_string(value)) != std::string::npos;
  });
}

} // namespace

std::optional<CompiledSources> read_compiled_sources(const fs::path& assembly, const fs::path& root,
                                                     const ProjectSources& project) {
  try {
    const MappedFile file(assembly);
    const DebugSymbols symbols(assembly::Image(file.get_bytes()), assembly, root);
    const PathMap path_map = infer_path_map(symbols, root, project);
    CompiledSources compiled;
    for (const DebugSymbols::Source& document : symbols.get_sources()) {
      const std::vector<std::string> paths = resolve_document(document, path_map, project);
      const auto unchanged = std::ranges::find_if(paths, [&](const std::string& path) {
        // A file named only by #line has no checksum.
        return document.checksum.empty() || has_checksum(root / path, document.checksum);
      });
      if (unchanged != paths.end()) {
        compiled.paths.insert(*unchanged);
      } else if (!paths.empty()) {
        compiled.changed = paths.front();
      }
    }
    std::map<std::string, std::string> options = symbols.read_compilation_options();
    if (options["language"] == "C#") {
      const std::vector<std::string> defined = split(options["define"], ',');
      compiled.defined_symbols.emplace(defined.begin(), defined.end());
      compiled.checks_overflow = equals_ignoring_case(options["checked"], "true");
    }
    return compiled;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::set<std::string> find_missing_resources(const fs::path& assembly, const fs::path& root,
                                             const std::set<std::string>& resources) {
  if (resources.empty()) {
    return {};
  }
  std::vector<std::string> embedded;
  add_resources(assembly, embedded);
  for (const fs::directory_entry& culture : fs::directory_iterator(assembly.parent_path())) {
    const fs::path satellite = culture.path() / (assembly.stem().string() + ".resources.dll");
    if (culture.is_directory() && fs::is_regular_file(satellite)) {
      add_resources(satellite, embedded);
    }
  }
  std::set<std::string> missing;
  for (const std::string& path : resources) {
    const std::string content = fs::is_regular_file(root / path) ? read_file(root / path) : "";
    pugi::xml_document resx;
    const bool is_resx = path.ends_with(".resx") && resx.load_buffer(content.data(), content.size());
    if (std::ranges::none_of(embedded, [&](const std::string& resource) {
          return resource == content || (is_resx && contains_resx_strings(resource, resx));
        })) {
      missing.insert(path);
    }
  }
  return missing;
}

} // namespace td::fingerprint
