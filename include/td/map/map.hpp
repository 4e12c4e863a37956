#pragma once

#include "td/base/error.hpp"
#include "td/base/files.hpp"
#include "td/model/trace.hpp"

#include <memory>
#include <set>

namespace td::map {

class CorruptMapError : public Error {
public:
  using Error::Error;
};

// Reads the map in `file` and verifies its checksums. Throws CorruptMapError if that fails, and Error if the
// file is missing or has a newer format.
MapContents load_map(const fs::path& file);

// Modifies a map. Each call is one transaction, and other processes may read and write between calls.
class Writer {
public:
  // Creates `file` if it does not exist, and converts it if it has an older format.
  explicit Writer(const fs::path& file);
  ~Writer();

  // Stores `trace` with `dependencies`, deletes the traces in `superseded_ids`, and returns the new id.
  std::int64_t add_trace(const Trace& trace, const std::vector<Dependency>& dependencies,
                         const std::vector<std::int64_t>& superseded_ids);
  // Updates `confirmed`, `head` and `manifest` for each of `traces` that is still in the map.
  void confirm_traces(const std::vector<Trace>& traces);
  // Inserts or replaces the entries in `metadata`.
  void set_metadata(const std::map<std::string, std::string>& metadata);
  // Stores the packed `manifest` of a working tree as metadata, and returns its name. Equal manifests have
  // one name, which is Trace::manifest in the traces from that working tree.
  std::string store_manifest(const std::string& manifest);
  // Adds the traces and metadata of `other`. A trace that both maps contain keeps its later confirmation.
  void merge_map(const MapContents& other);
  // Deletes the traces that choose_evictions returns, unreferenced dependencies, expired metadata, and the
  // manifests that choose_manifests does not return.
  void evict_traces(Timestamp now);

private:
  struct State;
  std::unique_ptr<State> m_state;
};

// Returns the ids of the traces that no branch is likely to need. `traces` is sorted like
// MapContents::traces.
std::vector<std::int64_t> choose_evictions(const std::vector<Trace>& traces, Timestamp now);

// Returns the names of the manifests to retain, given the `sizes` in bytes of all by name. Pruning uses only
// the latest discovery trace of each module and test configuration. The oldest of their manifests are dropped
// if the total exceeds 32 MiB. `traces` is sorted like MapContents::traces.
std::set<std::string> choose_manifests(const std::vector<Trace>& traces,
                                       const std::map<std::string, std::size_t>& sizes);

} // namespace td::map
