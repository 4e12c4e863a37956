// Logging for the wrappers of the C library.

#include "argument_parsing.hpp"
#include "claims.hpp"
#include "profiler/modules.hpp"
#include "wrapper.hpp"

#include <climits>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace td::tracer {

namespace {

// The library through which managed code calls the C library.
constexpr std::string_view k_managed_caller_library = "libSystem.Native.so";

// Lives on the stack, because wrappers run where nothing may be allocated.
using PathBuffer = std::array<char, std::size_t{2} * PATH_MAX>;

std::string_view get_descriptor_path(int descriptor, PathBuffer& buffer) {
  std::array<char, 32> link{"/proc/self/cwd"};
  if (descriptor != AT_FDCWD) {
    std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  }
  const long size = call_kernel(SYS_readlinkat, AT_FDCWD, link.data(), buffer.data(), PATH_MAX);
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

// Returns the normalized absolute form of `path`, which is relative to the descriptor `directory`.
std::string_view resolve_path(int directory, std::string_view path, PathBuffer& buffer) {
  return append_normalized_path(
      buffer, path.starts_with('/') ? 0 : get_descriptor_path(directory, buffer).size(), path);
}

void log_absolute_path(Event event, std::string_view path, bool existed, const void* caller) {
  if (get_settings().is_watched_path(path)) {
    log_call({.event = event, .detail = existed}, path, caller);
  } else if (path.starts_with('/') && get_library_name(caller) == k_managed_caller_library) {
    log_call({.event = Event::system_path_accessed, .detail = existed}, path, caller);
  }
}

} // namespace

bool is_existing_path(int directory, const char* path) {
  const ErrnoGuard errno_guard;
  return call_kernel(SYS_faccessat, directory, path, F_OK) == 0;
}

std::string_view get_library_name(const void* address) {
  Dl_info library{};
  const std::string_view path = address == nullptr || dladdr(address, &library) == 0 ? "" : library.dli_fname;
  return path.substr(path.rfind('/') + 1);
}

void log_call(Record record, std::string_view text, const void* caller) {
  const std::string_view library = get_library_name(caller);
  if (library == k_managed_caller_library) {
    const Caller managed = find_caller();
    record.origin = managed.origin;
    record.caller = managed.module;
  } else if (library == "libcoreclr.so" || library == "libhostfxr.so" || library == "libhostpolicy.so") {
    record.origin = Origin::loader;
  }
  append_record(record, text);
}

void log_untraced_call(std::string_view function) {
  if (is_tracing()) {
    append_record({.event = Event::untraced_call}, function);
  }
}

void log_path(Event event, int directory, const char* path, bool existed, const void* caller) {
  const ErrnoGuard errno_guard;
  if (is_tracing() && path != nullptr && *path != '\0') {
    PathBuffer buffer;
    log_absolute_path(event, resolve_path(directory, path, buffer), existed, caller);
  }
}

void claim_path(int directory, const char* path, Access access) {
  const ErrnoGuard errno_guard;
  if (has_claim_table() && path != nullptr && *path != '\0') {
    PathBuffer buffer;
    if (const std::string_view absolute = resolve_path(directory, path, buffer);
        get_settings().is_watched_path(absolute)) {
      claim_resource(absolute, access);
    }
  }
}

void log_descriptor(Event event, int descriptor, const void* caller) {
  const ErrnoGuard errno_guard;
  if (is_tracing()) {
    PathBuffer buffer;
    log_absolute_path(event, get_descriptor_path(descriptor, buffer), true, caller);
  }
}

bool is_about_to_create(int directory, const char* path, int flags) {
  return (flags & O_CREAT) != 0 && is_tracing() && !is_existing_path(directory, path);
}

void log_open(int directory, const char* path, int flags, bool was_absent, int descriptor,
              const void* caller) {
  const bool existed = !was_absent && is_path_found(descriptor);
  const Event event = classify_open(flags, was_absent, descriptor >= 0);
  log_path(event, directory, path, existed, caller);
  if (event == Event::file_read) {
    log_descriptor(event, descriptor, caller); // A link from anywhere may lead into the repository.
  }
  if (descriptor >= 0 && (flags & O_ACCMODE) == O_RDWR) {
    log_path(Event::file_modified, directory, path, existed, caller);
  }
}

} // namespace td::tracer
