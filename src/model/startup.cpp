#include "td/model/startup.hpp"

#include "td/base/text.hpp"

#include <algorithm>

namespace td {

namespace {

constexpr std::size_t k_segment_size = sizeof(SegmentHash);

SegmentHash read_segment(std::string_view encoded_path, std::size_t index) {
  return static_cast<SegmentHash>(static_cast<std::uint8_t>(encoded_path[index * k_segment_size]) << 8 |
                                  static_cast<std::uint8_t>(encoded_path[index * k_segment_size + 1]));
}

void append_segment(std::string& encoded, SegmentHash hash) {
  encoded += {static_cast<char>(hash >> 8), static_cast<char>(hash)};
}

Hash find_checksum(const StartupResult::Checksums& checksums, std::string_view name) {
  const auto found = checksums.find(name);
  return found == checksums.end() ? 0 : found->second;
}

Hash sum_checksums(const StartupResult::Checksums& checksums) {
  Hash sum = 0;
  for (const auto& [name, checksum] : checksums) {
    sum += Hasher().add(name).add(checksum).finish();
  }
  return sum;
}

} // namespace

SegmentHash hash_segment(std::string_view segment) {
  return static_cast<SegmentHash>(hash_bytes(to_lower(segment)));
}

// As in ASP.NET Core's routing, a trailing slash does not start a segment, and two slashes enclose an empty
// one.
std::string encode_request_path(std::string_view path) {
  std::string encoded;
  for (std::size_t start = path.starts_with('/') ? 1 : 0; start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    append_segment(encoded, hash_segment(path.substr(start, end - start)));
    start = end + 1;
  }
  return encoded;
}

std::string encode_exceptions(const std::set<SegmentHash>& exceptions) {
  std::string encoded;
  std::ranges::for_each(exceptions, [&](SegmentHash hash) { append_segment(encoded, hash); });
  return encoded;
}

std::set<SegmentHash> decode_exceptions(std::string_view detail) {
  std::set<SegmentHash> exceptions;
  for (std::size_t index = 0; index < detail.size() / k_segment_size; ++index) {
    exceptions.insert(read_segment(detail, index));
  }
  return exceptions;
}

bool RouteTemplate::may_match(std::string_view encoded_path) const {
  const std::size_t segment_count = encoded_path.size() / k_segment_size;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const Segment& segment = segments[index];
    if (index >= segment_count ? !segment.is_optional
                               : segment.literal && segment.literal != read_segment(encoded_path, index)) {
      return false;
    }
  }
  return has_catch_all || segment_count <= segments.size();
}

Hash StartupResult::compute_checksum(const Dependency& marker) const {
  const std::string_view definition = get_definition_name(marker.name);
  Hasher hasher;
  hasher.add(progress);
  switch (marker.kind) {
  case DependencyKind::service:
    // The name of a definition stands for all its instances.
    hasher.add(find_checksum(definition == marker.name ? service_definitions : services, marker.name))
        .add(find_checksum(services, definition))
        .add(find_checksum(service_statements, definition));
    break;
  case DependencyKind::service_presence:
    hasher.add(services.contains(marker.name) ? 1 : 0)
        .add(services.contains(definition) ? 1 : 0)
        .add(find_checksum(keyed_service_statements, definition));
    break;
  case DependencyKind::all_services:
    hasher.add(sum_checksums(service_definitions)).add(sum_checksums(service_statements));
    break;
  case DependencyKind::route: {
    if (marker.name == k_view_lookup) {
      hasher.add(find_checksum(views, marker.detail));
      break;
    }
    Hash sum = 0;
    for (const Endpoint& endpoint : endpoints) {
      sum += endpoint.route.may_match(marker.detail) ? endpoint.checksum : 0;
    }
    hasher.add(sum);
    break;
  }
  case DependencyKind::controller_routes:
    hasher.add(find_checksum(controllers, marker.name));
    break;
  case DependencyKind::entity_type:
    hasher.add(find_checksum(entity_types, marker.name));
    break;
  case DependencyKind::all_entity_types:
    hasher.add(model);
    break;
  default:
    hasher.add(route_sources);
  }
  return hasher.finish();
}

} // namespace td
