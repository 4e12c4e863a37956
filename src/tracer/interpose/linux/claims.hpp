#pragma once

#include "td/trace_log/claim_table.hpp"

namespace td::tracer {

using Access = trace_log::ClaimTable::Access;

// Returns true if this host belongs to a parallel recording.
bool has_claim_table();

// Blocks until no other host has claimed `resource`, and then claims it unless `access` is Access::read.
// Requires has_claim_table.
void claim_resource(std::string_view resource, Access access);

// Calls claim_resource for `path`, which is relative to the descriptor `directory`, if there is a claim table
// and the path is not in an ignored directory.
void claim_path(int directory, const char* path, Access access);

} // namespace td::tracer
