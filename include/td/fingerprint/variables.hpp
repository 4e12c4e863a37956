#pragma once

#include "td/fingerprint/assembly_cache.hpp"

// The checksums of environment variables. They are always computed from the environment of the td process:
// what the user's command adds for a test host is part of the test configuration.
namespace td::fingerprint {

// Returns true if a CI system sets `name`. Such variables are omitted from enumerations, because they differ
// between a run on the main branch and a run on a pull request.
bool is_ci_variable(std::string_view name);

// Returns true if the value of `name` is not a dependency even if it is read, because the files or the test
// configuration that it refers to are.
bool is_ignored_variable(std::string_view name);

// Returns the current checksum of `dependency`, which is in DependencyCategory::environment.
Hash compute_variable_checksum(AssemblyCache& cache, const Dependency& dependency);

// Returns true if the checksum of `dependency` omits the value of a secret.
bool has_omitted_secret(const Checkout& checkout, const Dependency& dependency);

std::vector<std::string> get_path_directories(const Checkout& checkout);

// Returns true if `text` contains one of `checkout.secrets`, whatever its letter case and punctuation. A
// short secret, such as "postgres", occurs in ordinary text by chance, and counts only if `has_read_secret`.
bool contains_secret(const Checkout& checkout, std::string_view text, bool has_read_secret = false);

// Returns true if the file name `name` may be a secret, a part of one, or an encoding of one.
bool may_reveal_secret(const Checkout& checkout, std::string_view name, bool has_read_secret);

} // namespace td::fingerprint
