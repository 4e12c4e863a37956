#pragma once

#include <sys/syscall.h>

#include <algorithm>
#include <iterator>

namespace td::trace_log {

// Returns true if the system call `number` can read a file or a directory, start a program or open a
// connection.
constexpr bool is_traced_system_call(long number) {
  constexpr long k_numbers[] = {SYS_open,       SYS_openat,    SYS_openat2,    SYS_open_by_handle_at,
                                SYS_stat,       SYS_lstat,     SYS_newfstatat, SYS_statx,
                                SYS_access,     SYS_faccessat, SYS_faccessat2, SYS_readlink,
                                SYS_readlinkat, SYS_getdents,  SYS_getdents64, SYS_rename,
                                SYS_renameat,   SYS_renameat2, SYS_link,       SYS_linkat,
                                SYS_execve,     SYS_execveat,  SYS_connect,    SYS_io_uring_setup};
  return std::ranges::find(k_numbers, number) != std::end(k_numbers);
}

} // namespace td::trace_log
