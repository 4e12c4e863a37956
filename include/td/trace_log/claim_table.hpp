#pragma once

// A lock inside one test process does not exclude the others of a parallel recording. So a host claims each
// file that it writes and each address that it uses, and another host that needs one waits until the first
// has finished. The claims are in a file that td and all hosts of the recording map.

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace td::trace_log {

// The name of the file, which is in the directory of the trace logs.
constexpr const char* k_claims_file_name = "claims";

class ClaimTable {
public:
  // Not 0, and unique within a recording. The hosts that exist at one time differ modulo k_max_host_count.
  using HostId = std::uint32_t;
  static constexpr HostId k_max_host_count = 1024;

  enum class Access : std::uint8_t { read, write };

  struct Host {
    // Equals the host's id while it has an execution slot. Only then does it make claims, and do they count.
    std::atomic<HostId> active_id;
    std::atomic<HostId> awaited_id; // 0 unless it is waiting.
    std::atomic<std::uint64_t> wait_microseconds;
    // It used a resource that another host had claimed, because waiting would have been a deadlock.
    std::atomic<bool> has_conflict;
  };

  Host& get_host(HostId id) { return m_hosts[id % k_max_host_count]; }

  // Returns the other host that has claimed `resource`. If there is none, returns 0, and claims `resource`
  // for `id` unless `access` is Access::read.
  HostId try_claim(HostId id, std::string_view resource, Access access) {
    const std::uint64_t hash = std::hash<std::string_view>()(resource);
    const std::uint64_t tag = hash >> 32U;
    std::atomic<std::uint64_t>& entry = m_entries[hash % m_entries.size()];
    for (std::uint64_t value = entry; is_active(id);) {
      const auto owner = static_cast<HostId>(value);
      // A writer also waits for another resource with the same entry.
      if (owner != id && is_active(owner) && (access == Access::write || value >> 32U == tag)) {
        return owner;
      }
      if (access == Access::read || entry.compare_exchange_weak(value, tag << 32U | id)) {
        break;
      }
    }
    return 0;
  }

  // Returns true if `owner` waits for `id`, directly or through other hosts.
  bool is_waiting_for(HostId owner, HostId id) {
    for (HostId step = 0; step < k_max_host_count && is_active(owner) && owner != id; ++step) {
      owner = get_host(owner).awaited_id;
    }
    return owner == id;
  }

private:
  bool is_active(HostId id) { return id != 0 && get_host(id).active_id == id; }

  std::array<Host, k_max_host_count> m_hosts;
  // Indexed by the hash of a resource. An entry has the upper half of that hash, and the id of its owner.
  std::array<std::atomic<std::uint64_t>, std::size_t{1} << 18U> m_entries;
};

} // namespace td::trace_log
