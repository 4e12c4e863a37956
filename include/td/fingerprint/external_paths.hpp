#pragma once

#include "td/fingerprint/checkout.hpp"

// Classifies and encodes the paths outside the repository.
namespace td::fingerprint {

// Returns the directories of the operating system, the SDK and td, whose files are never dependencies.
std::vector<fs::path> get_ignored_directories(const Checkout& checkout);
// Returns the directories inside the ignored ones whose files are still dependencies.
std::vector<fs::path> get_local_directories();

// Returns true if `path` is in an ignored directory, in a restored package, or is a system's configuration
// file.
bool is_system_path(const Checkout& checkout, const fs::path& path);

// Returns true if `path` is a credential by its name or content, so that only its presence may be stored.
bool is_secret_file(const Checkout& checkout, const fs::path& path);

fs::path get_temporary_directory(const Checkout& checkout);

// These convert between an absolute `path` and a Dependency::path. Decoding returns std::nullopt if `encoded`
// has another prefix.
std::string encode_external_path(const Checkout& checkout, const fs::path& path);
std::optional<fs::path> decode_external_path(const Checkout& checkout, std::string_view encoded);

} // namespace td::fingerprint
