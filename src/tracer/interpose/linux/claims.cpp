#include "claims.hpp"

#include "wrapper.hpp"

#include <climits>

#include <unistd.h>

#include <array>
#include <cstdio>

namespace td::tracer {

using trace_log::ClaimTable;

namespace {

constexpr useconds_t k_poll_microseconds = 2000;

ClaimTable* map_claim_table() {
  if (!is_tracing() || get_settings().get_host_id() == 0) {
    return nullptr;
  }
  const char* log = find_variable(trace_log::k_log_variable);
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s/%s", static_cast<int>(std::string_view(log).rfind('/')), log,
                trace_log::k_claims_file_name);
  const std::span<char> bytes = map_file(path.data(), true);
  return bytes.size() == sizeof(ClaimTable) ? reinterpret_cast<ClaimTable*>(bytes.data()) : nullptr;
}

ClaimTable* get_claim_table() {
  static ClaimTable* const k_table = map_claim_table();
  return k_table;
}

// The table is mapped before the program can change its environment.
[[gnu::constructor]] void load_claim_table() {
  get_claim_table();
}

} // namespace

bool has_claim_table() {
  return get_claim_table() != nullptr;
}

void claim_resource(std::string_view resource, Access access) {
  const ErrnoGuard errno_guard;
  ClaimTable& table = *get_claim_table();
  const ClaimTable::HostId id = get_settings().get_host_id();
  ClaimTable::Host& host = table.get_host(id);
  while (const ClaimTable::HostId owner = table.try_claim(id, resource, access)) {
    host.awaited_id = owner;
    const bool is_deadlock = table.is_waiting_for(owner, id);
    if (!is_deadlock) {
      usleep(k_poll_microseconds);
      host.wait_microseconds += k_poll_microseconds;
    }
    host.awaited_id = 0;
    if (is_deadlock) {
      host.has_conflict = table.get_host(owner).has_conflict = true;
      return;
    }
  }
}

} // namespace td::tracer
