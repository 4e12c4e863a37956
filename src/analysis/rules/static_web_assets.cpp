// ASP.NET Core loads two manifests that list every static web asset with a fingerprint of its content. The
// runtime manifest is reachable only through a file provider. The endpoints manifest is reachable through
// routing, @Assets[], the import map, and the lists of endpoints and assets, which expose all of it.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "td/trace_log/library_hook_table.hpp"

#include <algorithm>

namespace td::analysis {

using fingerprint::KeyedFormat;

namespace {

constexpr std::uint32_t k_min_asset_version = 8;

// The types through which code can reach the endpoint of an asset without naming it.
enum class AssetApi : std::uint8_t { none, enumeration, collection, convention_builder, endpoint_builder };

AssetApi classify_type(const Metadata& metadata, Token type) {
  static const std::map<std::string_view, AssetApi> k_types{
      {"CompositeEndpointDataSource", AssetApi::enumeration},
      {"EndpointDataSource", AssetApi::enumeration},
      {"ImportMapDefinition", AssetApi::enumeration},
      {"MatcherPolicy", AssetApi::enumeration},
      {"ResourceAsset", AssetApi::enumeration},
      {"StaticAssetDescriptor", AssetApi::enumeration},
      {"ResourceAssetCollection", AssetApi::collection},
      {"StaticAssetsEndpointConventionBuilder", AssetApi::convention_builder},
      {"EndpointBuilder", AssetApi::endpoint_builder},
      {"RouteEndpointBuilder", AssetApi::endpoint_builder}};
  const auto found = k_types.find(assembly::get_type_name(metadata, type));
  return found != k_types.end() &&
                 assembly::get_namespace(metadata, type).starts_with("Microsoft.AspNetCore.")
             ? found->second
             : AssetApi::none;
}

// Finds out whether code outside the shared framework can reach the endpoints of all assets.
class AssetApiScanner {
public:
  explicit AssetApiScanner(const std::vector<LogEntry>& entries) {
    for (const LogEntry& entry : entries) {
      if (entry.event == Event::method_compiled || entry.event == Event::method_probed) {
        m_executed[entry.module].emplace(entry.number);
      }
    }
  }

  // Scans the methods of a first-party module that ran, or all methods of another module.
  void scan_module(const LogEntry& module, const assembly::Image& image) {
    const Metadata& metadata = image.get_metadata();
    bool has_reference = false;
    for (const Token type : metadata.get_rows(Table::type_ref)) {
      has_reference = has_reference || classify_type(metadata, type) != AssetApi::none;
    }
    if (!has_reference || is_webassembly_package(module, metadata)) {
      return;
    }
    const auto executed = m_executed.find(module.module);
    for (const Token method : metadata.get_rows(Table::method_def)) {
      if (executed == m_executed.end() || executed->second.contains(method)) {
        scan_method(image, method);
      }
    }
  }

  // A convention reaches those endpoints only through the result of MapStaticAssets.
  bool can_enumerate() const {
    return m_apis.contains(AssetApi::enumeration) || m_apis.contains(AssetApi::collection) ||
           (m_apis.contains(AssetApi::convention_builder) && m_apis.contains(AssetApi::endpoint_builder));
  }

private:
  // On the server, these packages only test whether there are any assets.
  static bool is_webassembly_package(const LogEntry& module, const Metadata& metadata) {
    const std::string_view name = trace_log::get_file_name(module.text);
    return (name == "Microsoft.AspNetCore.Components.WebAssembly.dll" ||
            name == "Microsoft.AspNetCore.Components.WebAssembly.Server.dll") &&
           get_major_version(metadata) <= k_max_library_version;
  }

  void add_types(const Metadata& metadata, Token token) {
    assembly::for_each_type(metadata, token,
                            [&](Token type) { m_apis.insert(classify_type(metadata, type)); });
  }

  void scan_method(const assembly::Image& image, Token method) {
    const Metadata& metadata = image.get_metadata();
    const assembly::MethodBody body = assembly::read_body(image, method).value_or(assembly::MethodBody());
    add_types(metadata, method);
    add_types(metadata, body.locals);
    // The collection does not escape if each result of ComponentBase.Assets is consumed by one lookup.
    int pending_collection_count = 0;
    for (assembly::Cursor code(body.code); !code.is_at_end();) {
      const Token token = assembly::read_instruction(code).token;
      const auto is_followed_by = [&](std::uint16_t operation) {
        return code.get_remaining().starts_with(static_cast<char>(operation));
      };
      const Token type =
          token.get_table() == Table::member_ref ? assembly::get_declaring_type(metadata, token) : Token();
      const std::string_view type_name = type ? assembly::get_type_name(metadata, type) : "";
      const std::string_view member = type ? assembly::get_member_name(metadata, token) : "";
      if (type_name == "ComponentBase" && member == "get_Assets" && !is_followed_by(assembly::opcode::dup)) {
        ++pending_collection_count;
      } else if (type_name == "ResourceAssetCollection" && member == "get_Item") {
        --pending_collection_count;
      } else if (member != "MapStaticAssets" || !is_followed_by(assembly::opcode::pop)) {
        add_types(metadata, token);
      }
    }
    if (pending_collection_count != 0) {
      m_apis.insert(AssetApi::collection);
    }
  }

  std::map<std::uint32_t, std::set<Token>> m_executed; // Indexed by module number.
  std::set<AssetApi> m_apis;
};

bool may_have_listed_endpoints(const std::vector<LogEntry>& entries) {
  bool has_collection_endpoint = false;
  bool has_rendered_import_map = false;
  for (const LogEntry& entry : entries) {
    // In a group, the path of a request does not show the route in the manifest.
    if (entry.event == Event::asset_endpoints_listed ||
        (entry.event == Event::endpoints_grouped && has_receiver(entry, Receiver::asset_data_source)) ||
        (entry.event == Event::asset_endpoint_requested &&
         to_lower(entry.text).find("/resource-collection") != std::string::npos)) {
      return true;
    }
    has_collection_endpoint |= entry.event == Event::resource_collection_mapped;
    has_rendered_import_map |= entry.event == Event::import_map_rendered;
  }
  // The import map then contains a fingerprint of all assets.
  if (has_collection_endpoint && has_rendered_import_map) {
    return true;
  }
  AssetApiScanner scanner(entries);
  return has_matching_module(entries, [&](const LogEntry& module, const assembly::Image& image) {
    scanner.scan_module(module, image);
    return scanner.can_enumerate();
  });
}

std::set<std::string> find_manifests(const std::vector<LogEntry>& entries, std::string_view reader,
                                     KeyedFormat format) {
  std::set<std::string> paths = find_exclusive_reads(entries, reader);
  std::erase_if(paths,
                [&](const std::string& path) { return fingerprint::get_keyed_format(path) != format; });
  return paths;
}

class StaticWebAssetsRule final : public LibraryRule {
public:
  std::vector<KeyedReads> find_keyed_reads(const std::vector<LogEntry>& entries) const override {
    KeyedReads files{find_manifests(entries, trace_log::k_hosting_module, KeyedFormat::asset_files)};
    KeyedReads endpoints{
        find_manifests(entries, trace_log::k_static_assets_module, KeyedFormat::asset_endpoints)};
    if (!are_libraries_hooked(entries, {trace_log::k_hosting_module}, k_min_asset_version)) {
      files.paths.clear();
    }
    if (!endpoints.paths.empty() &&
        (!are_libraries_hooked(entries,
                               {trace_log::k_static_assets_module, trace_log::k_routing_module,
                                trace_log::k_components_module, trace_log::k_component_endpoints_module},
                               k_min_asset_version) ||
         may_have_listed_endpoints(entries))) {
      endpoints.paths.clear();
    }
    for (const LogEntry& entry : entries) {
      if (entry.event == Event::asset_file_requested) {
        files.lookups.emplace(DependencyKind::file_entry, entry.text);
      } else if (entry.event == Event::asset_directory_listed) {
        files.lookups.emplace(DependencyKind::file_section, entry.text);
      } else if (entry.event == Event::asset_endpoint_requested) {
        endpoints.lookups.emplace(DependencyKind::file_entry, entry.text);
      } else if (entry.event == Event::import_map_rendered) {
        endpoints.lookups.emplace(DependencyKind::import_map, "");
      }
    }
    return {files, endpoints};
  }
};

} // namespace

const LibraryRule& get_static_web_assets_rule() {
  static const StaticWebAssetsRule k_rule;
  return k_rule;
}

} // namespace td::analysis
