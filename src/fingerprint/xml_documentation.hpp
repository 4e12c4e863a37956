#pragma once

#include "td/base/hash.hpp"

namespace td::fingerprint {

// Returns a hash of all that determines whether the XML documentation file `xml` loads: whether it parses,
// and which member names are duplicated.
Hash hash_loadability(std::string_view xml);

} // namespace td::fingerprint
