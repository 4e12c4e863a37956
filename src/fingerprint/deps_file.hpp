#pragma once

#include "td/base/hash.hpp"

#include <string>
#include <unordered_map>

namespace td::fingerprint {

// The content of a deps.json file, without the versions of first-party projects.
class DepsFile {
public:
  // Throws Error if `json` is malformed.
  explicit DepsFile(std::string_view json);

  // Returns a hash of the assets that `file_name`, such as "Shop.dll", resolves to, or 0 if there are none.
  Hash hash_assets(const std::string& file_name) const;
  // Returns a hash of every library, asset and reference, for code that reads the file itself.
  Hash get_checksum() const { return m_checksum; }

private:
  std::unordered_map<std::string, Hash> m_by_name;
  Hash m_checksum = 0;
};

} // namespace td::fingerprint
