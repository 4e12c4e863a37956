#pragma once

#include "td/model/dependency.hpp"

#include <map>
#include <optional>
#include <set>
#include <vector>

// The result of an application's startup: its service registrations, its endpoints, its Razor views and its
// EF Core models. A trace has a marker with the checksum of each part that its class used, and a canary
// supplies the current result.
namespace td {

// A truncated hash of a path segment that ignores letter case. It is too short to confirm a guessed secret.
using SegmentHash = std::uint16_t;

SegmentHash hash_segment(std::string_view segment);
// Returns the request path `path` as the Dependency::detail of DependencyKind::route.
std::string encode_request_path(std::string_view path);

// The Dependency::name of a DependencyKind::route that is a lookup of a Razor view, and not a request.
constexpr std::string_view k_view_lookup = "view";
// The Dependency::detail of a DependencyKind::startup_input that can affect the models of EF Core. Its trace
// has a DependencyKind::all_entity_types, whose `key` is equal in two processes that built the same models
// and schemas.
constexpr std::string_view k_model_input = "model";

// Returns the Dependency::detail of DependencyKind::all_entity_types for StartupResult::entity_exceptions.
std::string encode_exceptions(const std::set<SegmentHash>& exceptions);
std::set<SegmentHash> decode_exceptions(std::string_view detail);

// A superset of the paths that a route template matches.
struct RouteTemplate {
  struct Segment {
    std::optional<SegmentHash> literal; // Unset if any text matches.
    bool is_optional = false;
  };

  std::vector<Segment> segments;
  bool has_catch_all = false;

  // `encoded_path` is a result of encode_request_path.
  bool may_match(std::string_view encoded_path) const;
};

struct Endpoint {
  RouteTemplate route;
  Hash checksum = 0; // Covers the first-party declarations and statements that define the endpoint.
};

// Returns the name of the generic type definition of `type_name`, which has the format of Type.ToString.
inline std::string_view get_definition_name(std::string_view type_name) {
  return type_name.substr(0, type_name.find('['));
}

struct StartupResult {
  using Checksums = std::map<std::string, Hash, std::less<>>;

  // Covers how far the startup got, and is part of every result's checksum.
  Hash progress = 0;

  // The descriptors in all containers by service type. An open generic type has the name of its definition.
  Checksums services;
  // The following three are indexed by the name of the service type's definition.
  Checksums service_definitions;
  Checksums service_statements;
  Checksums keyed_service_statements;

  std::vector<Endpoint> endpoints;
  Checksums controllers; // By the route value of the controller or the page, in lower case.
  Checksums views;       // By the result of encode_request_path for their path.
  // Covers all route statements and controllers, including those that no request can reach.
  Hash route_sources = 0;

  // By display name. Each checksum covers the related entity types too.
  Checksums entity_types;
  // Covers what may affect any entity type. It is 0 if the log does not show all uses of the models.
  Hash model = 0;
  // The hashes of the messages of the exceptions that passed through EF Core.
  std::set<SegmentHash> entity_exceptions;

  // Returns the checksum of the part that `marker` identifies. Its kind must satisfy is_startup_result_kind.
  Hash compute_checksum(const Dependency& marker) const;
};

// What one traced run of a test class showed about the current build.
struct CanaryRun {
  bool has_passed = false;
  std::optional<StartupResult> result;
  // The display names by key of the executed methods that do more than register services and routes or build
  // a model.
  std::map<Hash, std::string> executed_methods;
};

} // namespace td
