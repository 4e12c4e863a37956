#pragma once

#include "td/fingerprint/assembly_cache.hpp"
#include "td/model/dependency_detail.hpp"

namespace td::fingerprint {

// Returns the checksum of the names and types of the entries in the directory `path` that `filter` matches,
// or k_absent if the directory cannot be listed.
Hash compute_directory_checksum(AssemblyCache& cache, const fs::path& path,
                                const DirectoryDetail& filter = {});

} // namespace td::fingerprint
