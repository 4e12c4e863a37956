#pragma once

#include "td/fingerprint/assembly_fingerprint.hpp"

namespace td::fingerprint {

// The first-party assemblies that an assembly references, directly or not, by their simple names.
using ReferencedAssemblies = std::map<std::string, AssemblyFingerprint*, std::less<>>;

// Returns a hash of the link errors of `assembly` against `referenced` and itself: references to missing
// types or members, and unimplemented abstract methods. The runtime encounters them when it loads a type or
// compiles a method, whichever blocks then run. A compiler emits none of these. It does emit type layouts
// that the runtime may reject, which are hashed too.
Hash hash_unresolved_references(AssemblyFingerprint& assembly, const ReferencedAssemblies& referenced);

} // namespace td::fingerprint
