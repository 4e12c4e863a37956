#include "td/platform/capacity.hpp"

#include "td/platform/process.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace td::platform {

std::size_t get_processor_count() {
  if (const std::size_t count =
          std::strtoul(get_variable("DOTNET_PROCESSOR_COUNT").value_or("").c_str(), nullptr, 10);
      count > 0) {
    return count;
  }
  cpu_set_t affinity{};
  std::size_t count = sched_getaffinity(0, sizeof affinity, &affinity) == 0
                          ? static_cast<std::size_t>(CPU_COUNT(&affinity))
                          : 1;
  // The file starts with "max" if there is no quota.
  std::size_t quota = 0;
  std::size_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    count = std::min(count, (quota + period - 1) / period);
  }
  return std::max<std::size_t>(count, 1);
}

std::size_t get_memory_size() {
  const auto size = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(size, limit) : size;
}

} // namespace td::platform
