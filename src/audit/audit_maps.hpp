#pragma once

#include "scratch_repository.hpp"
#include "td/model/trace.hpp"

namespace td::audit {

// Records the commit `map_age` commits before the user's HEAD into the new map `aged_map`. The working tree
// of `repository` is the same afterwards.
void record_aged_map(const ScratchRepository& repository, std::size_t map_age, const fs::path& aged_map);

// Copies the discovery traces of `map` to `aged_map`, so that planning a mutant with it starts no test
// discovery.
void copy_discovery_traces(const MapContents& map, const fs::path& aged_map);

// Returns a clause that says why two copies of the repository must not run their tests at once, or
// std::nullopt if the traces of `map` show no resource that they would share.
std::optional<std::string> find_shared_resource(const MapContents& map);

} // namespace td::audit
