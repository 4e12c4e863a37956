#include "td/model/trace.hpp"

#include "td/base/varint.hpp"

#include <algorithm>

namespace td {

std::string pack_dependency_ids(std::vector<DependencyId> ids) {
  std::ranges::sort(ids);
  std::string blob;
  DependencyId previous = 0;
  for (const DependencyId id : ids) {
    append_varint(blob, id - previous);
    previous = id;
  }
  return blob;
}

std::vector<DependencyId> Trace::get_dependency_ids() const {
  std::vector<DependencyId> ids;
  ids.reserve(packed_dependencies.size());
  DependencyId last = 0;
  for (std::string_view rest = packed_dependencies; !rest.empty();) {
    ids.push_back(last += read_varint(rest));
  }
  return ids;
}

} // namespace td
