// Splits the SDK's two manifests of static web assets into entries, following
// ManifestStaticWebAssetFileProvider and StaticAssetEndpointFactory in ASP.NET Core.

#include "keyed_formats.hpp"
#include "td/base/error.hpp"
#include "td/base/json.hpp"
#include "td/base/text.hpp"
#include "web_manifest.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace td::fingerprint {

namespace {

using Json = nlohmann::json;

// System.Text.Json rejects a manifest that is 64 levels deep, and each directory takes two.
constexpr std::ptrdiff_t k_max_asset_depth = 24;

std::string normalize_asset_path(std::string_view path) {
  return join(split_asset_path(path), "/");
}

// Returns the member `name` of `object`, or null if there is none.
const Json& get_optional_member(const Json& object, const char* name) {
  static const Json k_null;
  const auto found = object.find(name);
  return found == object.end() ? k_null : *found;
}

bool has_only_members(const Json& object, std::initializer_list<std::string_view> names) {
  return object.is_object() && std::ranges::count_if(names, [&](std::string_view name) {
                                 return object.contains(std::string(name));
                               }) == std::ssize(object);
}

// Returns `reference` with the path of its content root instead of the index, which other assets shift.
Json resolve_content_root(Json reference, const Json& content_roots) {
  reference["ContentRootIndex"] = content_roots.at(reference.at("ContentRootIndex").get<std::size_t>());
  return reference;
}

void add_asset_node(const Json& node, const std::string& path, const Json& content_roots,
                    const fs::path& root, KeyedContent& content) {
  if (!has_only_members(node, {"Asset", "Children", "Patterns"}) ||
      std::ranges::count(path, '/') > k_max_asset_depth) {
    throw Error("the asset " + path + " has an unknown member or is nested too deeply");
  }
  for (const Json& pattern : get_optional_member(node, "Patterns")) {
    content.load_hasher.add(path).add(
        hash_manifest_value(resolve_content_root(pattern, content_roots), root));
  }
  const Json& asset = get_optional_member(node, "Asset");
  const Json& children = get_optional_member(node, "Children");
  if (!asset.is_null() || children.empty()) {
    Hasher hasher;
    if (!asset.is_null() && !is_hot_reload_key_asset(path)) {
      hasher.add(hash_manifest_value(resolve_content_root(asset, content_roots), root));
    }
    content.entries.push_back({normalize_asset_path(path), hasher.add(path).finish()});
  }
  for (const auto& child : children.items()) {
    add_asset_node(child.value(), path + '/' + child.key(), content_roots, root, content);
  }
}

bool has_only_characters(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Returns true if `value` has the form that the SDK gives to the header `name`, which the library parses.
bool is_regular_header(std::string_view name, std::string_view value) {
  if (name == "ETag") {
    value.remove_prefix(value.starts_with("W/") ? 2 : 0);
    return value.starts_with('"') && value.find_first_of("\"\\", 1) == value.size() - 1 &&
           value.ends_with('"');
  }
  if (name == "Content-Length") {
    return has_only_characters(value, "0123456789");
  }
  return name != "Last-Modified" || (value.size() == 29 && value.ends_with(" GMT"));
}

// Returns true if creating `endpoint` cannot fail, and if it matches only requests for its literal route.
bool is_regular_endpoint(const Json& endpoint) {
  const auto& route = endpoint.at("Route").get_ref<const std::string&>();
  bool is_regular = has_only_members(endpoint, {"Route", "AssetFile", "Order", "Selectors", "ResponseHeaders",
                                                "EndpointProperties"}) &&
                    endpoint.at("AssetFile").is_string() &&
                    !get_optional_member(endpoint, "Order").is_number() &&
                    route.find_first_of("{}?") == std::string::npos &&
                    route.find("//") == std::string::npos && !route.starts_with('~');
  for (const Json& selector : endpoint.at("Selectors")) {
    is_regular = is_regular && selector.at("Value").is_string() &&
                 has_only_characters(selector.at("Quality").get<std::string>(), "0123456789.");
  }
  bool has_entity_tag = false;
  for (const Json& header : endpoint.at("ResponseHeaders")) {
    const std::string name = header.at("Name");
    has_entity_tag = has_entity_tag || name == "ETag";
    is_regular = is_regular && is_regular_header(name, header.at("Value").get<std::string>());
  }
  return is_regular && has_entity_tag;
}

// Returns the paths by which @Assets[] and the tag helpers find `endpoint`.
std::vector<std::string> find_labels(const Json& endpoint) {
  std::vector<std::string> labels;
  for (const Json& property : endpoint.at("EndpointProperties")) {
    const std::string value = property.at("Value");
    if (equals_ignoring_case(property.at("Name").get<std::string>(), "label")) {
      labels.push_back(value);
    }
  }
  return labels;
}

} // namespace

KeyedContent parse_asset_files(std::string_view text, const fs::path& root) {
  const Json manifest = parse_json(text);
  if (!has_only_members(manifest, {"ContentRoots", "Root"})) {
    throw Error("the manifest has an unknown member");
  }
  KeyedContent content;
  for (const Json& directory : manifest.at("ContentRoots")) {
    content.required_directories.emplace_back(directory.get<std::string>());
  }
  add_asset_node(manifest.at("Root"), "", manifest.at("ContentRoots"), root, content);
  return content;
}

KeyedContent parse_asset_endpoints(std::string_view text, const fs::path& root) {
  Json manifest = parse_json(text);
  KeyedContent content;
  std::vector<KeyedEntry> unique_labels;
  for (const Json& endpoint : manifest.at("Endpoints")) {
    const Hash checksum = hash_manifest_value(endpoint, root);
    if (!is_regular_endpoint(endpoint)) {
      content.load_hasher.add(checksum);
    }
    const std::string route = endpoint.at("Route");
    const std::vector<std::string> labels = find_labels(endpoint);
    // The fingerprinted route of this script differs in each build.
    if (labels.empty() || !is_hot_reload_key_asset(endpoint.at("AssetFile").get<std::string>())) {
      content.entries.push_back({normalize_asset_path(route), checksum});
    }
    // ResourceAssetCollection omits compressed variants, and rejects duplicate labels.
    if (!endpoint.at("Selectors").empty()) {
      continue;
    }
    for (const std::string& label : labels) {
      content.entries.push_back({normalize_asset_path(label), checksum});
      unique_labels.push_back({label});
    }
    if (to_lower(route).ends_with(".js") || to_lower(route).ends_with(".mjs")) {
      content.import_map_checksum += checksum;
    }
  }
  add_colliding_keys(unique_labels, content.load_hasher);
  manifest.erase("Endpoints");
  content.load_hasher.add(hash_manifest_value(manifest, root));
  return content;
}

} // namespace td::fingerprint
