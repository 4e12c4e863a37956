#include "log_writer.hpp"

#include "wrapper.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <span>

namespace td::tracer {

using trace_log::BarrierState;
using trace_log::LogHeader;

std::span<char> map_file(const char* path, bool writable) {
  // Makes the system call directly, because this library wraps `open`.
  const auto file =
      static_cast<int>(call_kernel(SYS_openat, AT_FDCWD, path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC));
  if (file < 0) {
    return {};
  }
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void* address = mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
  close(file);
  if (address == MAP_FAILED) {
    return {};
  }
  madvise(address, size, MADV_DONTDUMP);
  return {static_cast<char*>(address), size};
}

namespace {

LogHeader* map_log() {
  const char* path = find_variable(trace_log::k_log_variable);
  const std::span<char> log = path == nullptr ? std::span<char>() : map_file(path, true);
  return log.size() == trace_log::k_log_size ? reinterpret_cast<LogHeader*>(log.data()) : nullptr;
}

LogHeader* get_header() {
  static LogHeader* const k_header = map_log();
  return k_header;
}

} // namespace

bool is_tracing() {
  return get_header() != nullptr;
}

char* append_record(Record record, std::string_view text) {
  record.size = static_cast<std::uint32_t>(sizeof record + text.size());
  const std::uint64_t offset = get_header()->end_offset.fetch_add((std::uint64_t{record.size} + 3) / 4 * 4);
  if (offset + record.size > trace_log::k_log_size) {
    return nullptr;
  }
  // The size is written first and the event last, so that a reader can skip a partially written record.
  auto* destination = reinterpret_cast<Record*>(reinterpret_cast<char*>(get_header()) + offset);
  auto* text_destination = reinterpret_cast<char*>(destination + 1);
  const Event event = record.event;
  record.event = Event::unfinished;
  destination->size = record.size;
  std::atomic_signal_fence(std::memory_order_release);
  *destination = record;
  text.copy(text_destination, text.size());
  std::atomic_ref(destination->event).store(event, std::memory_order_release);
  return text_destination;
}

std::uint32_t allocate_module_number() {
  return ++get_header()->module_count;
}

bool are_probes_enabled() {
  return get_header()->use_probes != 0;
}

trace_log::SettingsView get_settings() {
  return trace_log::SettingsView(reinterpret_cast<const char*>(get_header() + 1));
}

std::uint32_t get_process_id() {
  return static_cast<std::uint32_t>(getpid());
}

std::string_view map_file_permanently(const std::string& path) {
  const std::span<char> bytes = map_file(path.c_str(), false);
  return {bytes.data(), bytes.size()};
}

void wait_at_start_barrier() {
  if (BarrierState closed = BarrierState::closed;
      get_header()->barrier_state.compare_exchange_strong(closed, BarrierState::waiting)) {
    get_header()->host_process_id = getpid();
  }
  while (get_header()->barrier_state != BarrierState::open) {
    usleep(500);
  }
}

} // namespace td::tracer
