#include "xml_documentation.hpp"

#include <pugixml.hpp>

#include <unordered_set>

namespace td::fingerprint {

Hash hash_loadability(std::string_view xml) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size())) {
    return hash_bytes(xml);
  }
  Hash sum = 1;
  std::unordered_set<std::string_view> names;
  for (const pugi::xml_node member : document.child("doc").child("members").children("member")) {
    const std::string_view name = member.attribute("name").value();
    sum += names.insert(name).second ? 0 : hash_bytes(name);
  }
  return sum;
}

} // namespace td::fingerprint
