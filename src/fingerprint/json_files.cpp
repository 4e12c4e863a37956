// The two readers of the SDK's JSON files share a source file, as the JSON library is slow to compile.

#include "deps_file.hpp"
#include "td/base/error.hpp"
#include "td/base/json.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "web_manifest.hpp"

#include <nlohmann/json.hpp>

namespace td::fingerprint {

namespace {

template <typename Visitor>
auto visit_json(std::string_view text, Visitor visit) {
  try {
    return visit(parse_json(text));
  } catch (const nlohmann::json::exception& error) {
    throw Error(error.what());
  }
}

// Adds `text` without `root`, and without the version in a name such as "Shop, Version=1.0.0.0".
void add_normalized(Hasher& hasher, std::string_view text, const fs::path& root) {
  hasher.add(replace_all(text.substr(0, text.find(", Version=")), root.native(), "<root>"));
}

bool is_build_specific(const nlohmann::json& json) {
  return json.is_object() && (json.value("Name", nlohmann::json()) == "Last-Modified" ||
                              is_hot_reload_key_asset(json.value("AssetFile", "")));
}

void add_normalized(Hasher& hasher, const nlohmann::json& json, const fs::path& root) {
  if (json.is_string()) {
    add_normalized(hasher, std::string_view(json.get_ref<const std::string&>()), root);
  } else if (!json.is_structured()) {
    hasher.add(json.dump());
  } else if (!is_build_specific(json)) {
    hasher.add(json.size());
    for (const auto& entry : json.items()) {
      add_normalized(hasher, std::string_view(entry.key()), root);
      if (!is_hot_reload_key_asset(entry.key())) {
        add_normalized(hasher, entry.value(), root);
      }
    }
  }
}

} // namespace

DepsFile::DepsFile(std::string_view json) {
  visit_json(json, [&](const nlohmann::json& deps) {
    const nlohmann::json& libraries = deps.at("libraries");
    const std::string target = deps.at("runtimeTarget").at("name");
    for (const auto& [library, content] : deps.at("targets").at(target).items()) {
      const bool is_package = libraries.at(library).at("type") == "package";
      const std::string identity = is_package ? library : library.substr(0, library.find('/'));
      m_checksum += hash_bytes(identity);
      for (const auto& [group, assets] : content.items()) {
        if (!assets.is_object()) {
          continue;
        }
        for (const auto& asset : assets.items()) {
          const Hash hash = Hasher().add(identity).add(group).add(asset.key()).finish();
          m_checksum += hash;
          if (group == "runtime" || group == "runtimeTargets" || group == "native") {
            m_by_name[to_lower(fs::path(asset.key()).filename().native())] += hash;
          }
        }
      }
    }
  });
}

Hash DepsFile::hash_assets(const std::string& file_name) const {
  const auto found = m_by_name.find(to_lower(file_name));
  return found == m_by_name.end() ? 0 : found->second;
}

bool is_web_manifest(const fs::path& path) {
  return path.filename() == "MvcTestingAppManifest.json" ||
         get_keyed_format(path.native()) != KeyedFormat::configuration;
}

bool is_hot_reload_key_asset(std::string_view asset) {
  return asset.find(".HotReload.BrowserTools.Config.") != std::string_view::npos;
}

Hash hash_manifest_value(const nlohmann::json& value, const fs::path& root) {
  Hasher hasher;
  add_normalized(hasher, value, root);
  return hasher.finish();
}

Hash hash_web_manifest(std::string_view json, const fs::path& root) {
  return visit_json(json,
                    [&](const nlohmann::json& manifest) { return hash_manifest_value(manifest, root); });
}

} // namespace td::fingerprint
