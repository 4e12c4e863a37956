#pragma once

#include "td/fingerprint/assembly_fingerprint.hpp"

// Hashes what reflection shows of closures, state machines and lambdas. Nearly every edit adds or removes
// some, so for most code only their distinct categories count: code that handles one closure of a category
// handles two. If a test scans them itself, each one counts with its name.
namespace td::fingerprint {

// Returns the current checksum of `dependency`, whose kind is DependencyKind::generated_members.
Hash compute_generated_checksum(AssemblyFingerprint& assembly, const Dependency& dependency);

// Returns true if `query` can return a member that the compiler adds to a user-defined type.
bool may_match_generated_member(const MembersDetail& query);

// Returns the innermost user-defined type that is or encloses `type`, or a null token if there is none.
Token find_user_type(AssemblyFingerprint& assembly, Token type);

} // namespace td::fingerprint
