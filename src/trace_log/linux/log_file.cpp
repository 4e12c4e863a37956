#include "td/trace_log/log_file.hpp"

#include "td/base/error.hpp"
#include "td/trace_log/claims_file.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

namespace td::trace_log {

namespace {

// The value is arbitrary: the runtime only passes it to the library that CORECLR_PROFILER_PATH names.
constexpr const char* k_profiler_id = "{7D0C9F52-41B6-4E0A-9A3D-5E7D64D1C2A8}";
// This many bytes are allocated in advance, so that a full disk causes an error here and not a crash of the
// host.
constexpr off_t k_reserved_size = off_t{1} << 20;

// Returns true if `file` has an unallocated page before the offset `end`. A process that cannot allocate a
// mapped page is killed, and td would be too if it read that page.
bool has_sparse_hole(const fs::path& file, off_t end) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const off_t hole = lseek(descriptor, k_reserved_size, SEEK_HOLE);
  close(descriptor);
  return hole < end;
}

// Creates `file` with `size` zero bytes, of which the first `reserved_size` are allocated, and maps it.
void* create_shared_file(const fs::path& file, std::size_t size, off_t reserved_size) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  int error = descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(size)) != 0
                  ? errno
                  : posix_fallocate(descriptor, 0, reserved_size);
  void* address =
      error != 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  error = error == 0 && address == MAP_FAILED ? errno : error;
  close(descriptor);
  if (error != 0) {
    throw Error(fmt::format("cannot create {}: {}", file.string(), std::strerror(error)));
  }
  return address;
}

} // namespace

ClaimsFile::ClaimsFile(const fs::path& log_directory)
    : m_table(static_cast<ClaimTable*>(
          create_shared_file(log_directory / k_claims_file_name, sizeof(ClaimTable), sizeof(ClaimTable)))) {}

ClaimsFile::~ClaimsFile() {
  munmap(m_table, sizeof(ClaimTable));
}

TraceLog::TraceLog(const fs::path& file, const LogSettings& settings, Options options) : m_file(file) {
  m_header = static_cast<LogHeader*>(create_shared_file(file, k_log_size, k_reserved_size));
  const std::string encoded = encode_settings(settings);
  encoded.copy(reinterpret_cast<char*>(m_header + 1), encoded.size());
  m_header->first_record_offset = static_cast<std::uint32_t>((sizeof *m_header + encoded.size()) / 4 * 4 + 4);
  m_header->end_offset = m_header->first_record_offset;
  m_header->use_probes = options.use_probes ? 1 : 0;
  m_header->barrier_state = options.use_start_barrier ? BarrierState::closed : BarrierState::open;
}

TraceLog::~TraceLog() {
  release_barrier();
  munmap(m_header, k_log_size);
  unlink(m_file.c_str());
}

std::map<std::string, std::string> TraceLog::get_environment() const {
  // LD_PRELOAD is split at spaces and colons, which td's installation directory may contain.
  fs::path library = get_support_file(k_library_name);
  if (library.native().find_first_of(" :") != std::string::npos) {
    const fs::path link = m_file.parent_path() / k_library_name;
    std::error_code ignored;
    fs::create_symlink(std::exchange(library, link), link, ignored);
  }
  return {
      {"CORECLR_ENABLE_PROFILING", "1"},
      {"CORECLR_PROFILER", k_profiler_id},
      {"CORECLR_PROFILER_PATH", library.string()},
      // Mapping each page of compiled code twice slows down startup, and no test can observe the difference.
      {"DOTNET_EnableWriteXorExecute", "0"},
      {"LD_PRELOAD", library.string()},
      {k_log_variable, m_file.string()}};
}

bool TraceLog::is_host_at_barrier() const {
  return m_header->barrier_state == BarrierState::waiting;
}

void TraceLog::release_barrier() {
  m_header->barrier_state = BarrierState::open;
}

void TraceLog::stop_host() const {
  if (const pid_t host = m_header->host_process_id; host > 0) {
    kill(host, SIGKILL);
  }
}

std::string TraceLog::copy_records() const {
  const std::uint64_t end = m_header->end_offset;
  if (end > k_log_size || m_header->first_record_offset > end) {
    throw Error(
        fmt::format("trace log overflow: {} MiB exceeds the limit of {} MiB", end >> 20U, k_log_size >> 20U));
  }
  if (end > k_reserved_size && has_sparse_hole(m_file, static_cast<off_t>(end))) {
    throw Error("the trace log has an unwritten page; the disk may be full");
  }
  return {reinterpret_cast<const char*>(m_header) + m_header->first_record_offset,
          end - m_header->first_record_offset};
}

} // namespace td::trace_log
