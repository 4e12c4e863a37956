#pragma once

#include "td/fingerprint/keyed_file.hpp"

// The parser of each KeyedFormat. Each throws Error or nlohmann::json::exception unless the library is known
// to accept `text`. `root` is the checkout directory.
namespace td::fingerprint {

KeyedContent parse_configuration(std::string_view text);
KeyedContent parse_asset_files(std::string_view text, const fs::path& root);
KeyedContent parse_asset_endpoints(std::string_view text, const fs::path& root);

// Returns the same text for any two keys that StringComparer.OrdinalIgnoreCase finds equal. It does not map
// characters between ASCII and the rest of Unicode, so one placeholder stands for all that may have a case.
std::string fold_key(std::string_view key);

// Adds the keys of `entries` that may be equal to another one to `hasher`, because a library rejects those.
void add_colliding_keys(const std::vector<KeyedEntry>& entries, Hasher& hasher);

} // namespace td::fingerprint
