// Wraps syscall, through which a program can access files and start programs without the other wrappers.

#include "td/trace_log/linux/system_calls.hpp"
#include "wrapper.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include <bit>

namespace td::tracer {

namespace {

void log_system_call(long number, long first, long second, long third, const void* caller) {
  const auto log_open_flags = [&](int directory, long path_address, long flags) {
    const auto* path = std::bit_cast<const char*>(path_address);
    const bool existed = is_existing_path(directory, path);
    if ((flags & O_ACCMODE) != O_WRONLY) {
      log_path(Event::file_read, directory, path, existed, caller);
    }
    if ((flags & O_ACCMODE) != O_RDONLY) {
      log_path(Event::file_modified, directory, path, existed, caller);
    }
  };
  switch (number) {
  case SYS_open:
    return log_open_flags(AT_FDCWD, first, second);
  case SYS_openat:
    return log_open_flags(static_cast<int>(first), second, third);
  case SYS_openat2:
    return log_open_flags(static_cast<int>(first), second, O_RDWR);
  case SYS_stat:
  case SYS_lstat:
  case SYS_access:
  case SYS_readlink:
    return log_open_flags(AT_FDCWD, first, O_RDONLY);
  case SYS_statx:
  case SYS_newfstatat:
  case SYS_faccessat:
  case SYS_faccessat2:
  case SYS_readlinkat: {
    const auto* path = std::bit_cast<const char*>(second);
    return log_path(Event::file_probed, static_cast<int>(first), path,
                    is_existing_path(static_cast<int>(first), path), caller);
  }
  case SYS_getdents:
  case SYS_getdents64:
    return log_descriptor(Event::directory_listed, static_cast<int>(first), caller);
  default:
    log_untraced_call("syscall");
  }
}

} // namespace

TD_WRAPPER(long, syscall,
           (long number, long first, long second, long third, long fourth, long fifth, long sixth)) {
  if (trace_log::is_traced_system_call(number)) {
    log_system_call(number, first, second, third, TD_CALLER);
  }
  return call_kernel(number, first, second, third, fourth, fifth, sixth);
}

} // namespace td::tracer
