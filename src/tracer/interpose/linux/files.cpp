// Wraps the C library's functions that open, examine or change a file, so that calls by the runtime, by
// native libraries and by child processes are all logged. Both the current names and those from before
// glibc 2.33 are needed.

#include "claims.hpp"
#include "wrapper.hpp"

#include <fcntl.h>
#include <sys/syscall.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace td::tracer {

namespace {

template <typename Open>
int trace_open(int directory, const char* path, int flags, const void* caller, Open open) {
  claim_path(directory, path, (flags & O_ACCMODE) == O_RDONLY ? Access::read : Access::write);
  const bool was_absent = is_about_to_create(directory, path, flags);
  const int descriptor = open();
  log_open(directory, path, flags, was_absent, descriptor, caller);
  return descriptor;
}

// Opens the precompiled image of the assembly at `path`, if there is one and the runtime is loading it. Other
// code, and Assembly.Location, still get the assembly. Returns a negative number otherwise.
int open_image(const char* path, int flags, const void* caller) {
  const ErrnoGuard errno_guard;
  const char* image = is_tracing() && path != nullptr && (flags & O_ACCMODE) == O_RDONLY &&
                              std::string_view(path).ends_with(".dll")
                          ? get_settings().find_image(path)
                          : nullptr;
  if (image == nullptr || get_library_name(caller) != "libcoreclr.so") {
    return -1;
  }
  log_path(Event::file_read, AT_FDCWD, path, true, caller);
  return static_cast<int>(call_kernel(SYS_openat, AT_FDCWD, image, flags));
}

template <typename Open>
FILE* trace_stream_open(const char* path, const char* mode, const void* caller, Open open) {
  const int access = std::strchr(mode, '+') != nullptr ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  const int flags = access | (*mode == 'r' ? 0 : O_CREAT) | (*mode == 'w' ? O_TRUNC : 0);
  FILE* file = nullptr;
  trace_open(AT_FDCWD, path, flags, caller, [&] {
    file = open();
    return file == nullptr ? -1 : fileno(file);
  });
  return file;
}

void log_creation(bool has_succeeded, int directory, const char* path, const void* caller) {
  if (has_succeeded) {
    claim_path(directory, path, Access::write);
    log_path(Event::file_replaced, directory, path, false, caller);
  }
}

void claim_move(int from_directory, const char* from, int to_directory, const char* to) {
  claim_path(from_directory, from, Access::write);
  claim_path(to_directory, to, Access::write);
}

// The content remains available under the path `to`, so the path `from` counts as read.
void log_move(int result, int from_directory, const char* from, int to_directory, const char* to,
              const void* caller) {
  log_path(Event::file_read, from_directory, from, is_path_found(result), caller);
  if (result == 0) {
    log_path(Event::file_replaced, to_directory, to, true, caller);
  }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)
#define TD_EXPAND(...) __VA_ARGS__

// The mode argument is present only if the flags require it. Otherwise, forwarding the register's value is
// harmless.
#define TD_OPEN(name, directory, parameters, arguments)                                                      \
  TD_WRAPPER(int, name, (TD_EXPAND parameters, int flags, ...)) {                                            \
    va_list rest;                                                                                            \
    va_start(rest, flags);                                                                                   \
    const unsigned mode = va_arg(rest, unsigned);                                                            \
    va_end(rest);                                                                                            \
    if (const int image = open_image(path, flags, TD_CALLER); image >= 0) {                                  \
      return image;                                                                                          \
    }                                                                                                        \
    return trace_open(directory, path, flags, TD_CALLER, [&] {                                               \
      return TD_REAL(int(TD_EXPAND parameters, int, ...), name)(TD_EXPAND arguments, flags, mode);           \
    });                                                                                                      \
  }
#define TD_OPEN_PATH(name) TD_OPEN(name, AT_FDCWD, (const char* path), (path))
#define TD_OPEN_AT(name) TD_OPEN(name, directory, (int directory, const char* path), (directory, path))
#define TD_STREAM(name, parameters, arguments)                                                               \
  TD_WRAPPER(FILE*, name, parameters) {                                                                      \
    return trace_stream_open(path, mode, TD_CALLER,                                                          \
                             [&] { return TD_REAL(FILE * parameters, name) arguments; });                    \
  }
#define TD_FOPEN(name) TD_STREAM(name, (const char* path, const char* mode), (path, mode))
#define TD_FREOPEN(name) TD_STREAM(name, (const char* path, const char* mode, FILE* file), (path, mode, file))

// These pass the arguments after the path as register-sized integers, so one macro fits all signatures.
#define TD_REGISTER_ARGUMENTS long second, long third, long fourth
#define TD_PATH(type, name, ...)                                                                             \
  TD_AFTER(type, name, (char* path, TD_REGISTER_ARGUMENTS), (path, second, third, fourth), __VA_ARGS__)
#define TD_PATH_AT(type, name, ...)                                                                          \
  TD_AFTER(type, name, (int directory, char* path, TD_REGISTER_ARGUMENTS),                                   \
           (directory, path, second, third, fourth), __VA_ARGS__)
#define TD_PROBE(type, name)                                                                                 \
  TD_PATH(type, name, log_path(Event::file_probed, AT_FDCWD, path, is_path_found(result), TD_CALLER))
#define TD_PROBE_AT(type, name)                                                                              \
  TD_PATH_AT(type, name, log_path(Event::file_probed, directory, path, is_path_found(result), TD_CALLER))
// The path follows an integer that is not a directory.
#define TD_PROBE_SECOND(name)                                                                                \
  TD_PATH_AT(int, name, log_path(Event::file_probed, AT_FDCWD, path, is_path_found(result), TD_CALLER))
#define TD_OLD_STAT_AT(name)                                                                                 \
  TD_AFTER(int, name, (int abi, int directory, const char* path, void* status, int flags),                   \
           (abi, directory, path, status, flags),                                                            \
           log_path(Event::file_probed, directory, path, is_path_found(result), TD_CALLER))
#define TD_REAL_PATH(name)                                                                                   \
  TD_PATH(                                                                                                   \
      char*, name,                                                                                           \
      log_path(Event::file_probed, AT_FDCWD, path, is_path_found(result == nullptr ? -1 : 0), TD_CALLER))
#define TD_CREATE(name) TD_PATH(int, name, log_creation(result >= 0, AT_FDCWD, path, TD_CALLER))
#define TD_CREATE_AT(name) TD_PATH_AT(int, name, log_creation(result >= 0, directory, path, TD_CALLER))
#define TD_MODIFY(name)                                                                                      \
  TD_AROUND(int, name, (char* path, TD_REGISTER_ARGUMENTS), (path, second, third, fourth),                   \
            claim_path(AT_FDCWD, path, Access::write),                                                       \
            if (result == 0) log_path(Event::file_modified, AT_FDCWD, path, true, TD_CALLER))
#define TD_TRUNCATE(name)                                                                                    \
  TD_AFTER(int, name, (int descriptor, long size), (descriptor, size),                                       \
           if (size == 0) log_descriptor(Event::file_replaced, descriptor, TD_CALLER))
#define TD_MOVE(name)                                                                                        \
  TD_AROUND(int, name, (const char* from, const char* to), (from, to),                                       \
            claim_move(AT_FDCWD, from, AT_FDCWD, to),                                                        \
            log_move(result, AT_FDCWD, from, AT_FDCWD, to, TD_CALLER))
#define TD_MOVE_AT(name)                                                                                     \
  TD_AROUND(int, name, (int from_directory, const char* from, int to_directory, const char* to, int flags),  \
            (from_directory, from, to_directory, to, flags),                                                 \
            claim_move(from_directory, from, to_directory, to),                                              \
            log_move(result, from_directory, from, to_directory, to, TD_CALLER))

// clang-format off
TD_OPEN_PATH(open) TD_OPEN_PATH(open64) TD_OPEN_PATH(__open) TD_OPEN_PATH(__open64)
TD_OPEN_PATH(__open_2) TD_OPEN_PATH(__open64_2)
TD_OPEN_AT(openat) TD_OPEN_AT(openat64) TD_OPEN_AT(__openat_2) TD_OPEN_AT(__openat64_2)
TD_FOPEN(fopen) TD_FOPEN(fopen64) TD_FOPEN(setmntent) TD_FREOPEN(freopen) TD_FREOPEN(freopen64)

TD_PROBE(int, stat) TD_PROBE(int, stat64) TD_PROBE(int, lstat) TD_PROBE(int, lstat64)
TD_PROBE(int, statfs) TD_PROBE(int, statfs64) TD_PROBE(int, statvfs) TD_PROBE(int, statvfs64)
TD_PROBE(int, access) TD_PROBE(int, eaccess) TD_PROBE(int, euidaccess)
TD_PROBE(long, pathconf) TD_PROBE(long, readlink) TD_PROBE(long, __readlink_chk)
TD_PROBE(long, getxattr) TD_PROBE(long, lgetxattr) TD_PROBE(long, listxattr) TD_PROBE(long, llistxattr)
TD_PROBE_AT(int, fstatat) TD_PROBE_AT(int, fstatat64) TD_PROBE_AT(int, faccessat) TD_PROBE_AT(int, statx)
TD_PROBE_AT(long, readlinkat) TD_PROBE_AT(long, __readlinkat_chk)
TD_PROBE_SECOND(__xstat) TD_PROBE_SECOND(__xstat64) TD_PROBE_SECOND(__lxstat) TD_PROBE_SECOND(__lxstat64)
TD_PROBE_SECOND(inotify_add_watch)
TD_OLD_STAT_AT(__fxstatat) TD_OLD_STAT_AT(__fxstatat64)
TD_REAL_PATH(realpath) TD_REAL_PATH(__realpath_chk) TD_REAL_PATH(canonicalize_file_name)

TD_CREATE(creat) TD_CREATE(creat64) TD_CREATE(mkdir) TD_CREATE(mkfifo) TD_CREATE(mknod)
TD_CREATE(mkstemp) TD_CREATE(mkstemp64) TD_CREATE(mkstemps) TD_CREATE(mkstemps64)
TD_CREATE(mkostemp) TD_CREATE(mkostemp64) TD_CREATE(mkostemps) TD_CREATE(mkostemps64)
TD_CREATE_AT(mkdirat) TD_CREATE_AT(mkfifoat) TD_CREATE_AT(mknodat)
TD_MODIFY(unlink) TD_MODIFY(remove) TD_MODIFY(rmdir) TD_MODIFY(truncate) TD_MODIFY(truncate64)
TD_TRUNCATE(ftruncate) TD_TRUNCATE(ftruncate64)
TD_MOVE(rename) TD_MOVE(link) TD_MOVE_AT(renameat) TD_MOVE_AT(renameat2) TD_MOVE_AT(linkat)

TD_PATH(void*, catopen, log_path(Event::file_read, AT_FDCWD, path, is_existing_path(AT_FDCWD, path), TD_CALLER))
TD_PATH(char*, mkdtemp, log_creation(result != nullptr, AT_FDCWD, path, TD_CALLER))
TD_AROUND(int, unlinkat, (int directory, const char* path, int flags), (directory, path, flags),
          claim_path(directory, path, Access::write),
          if (result == 0) log_path(Event::file_modified, directory, path, true, TD_CALLER))
TD_AFTER(int, symlink, (const char* target, const char* path), (target, path),
         log_creation(result == 0, AT_FDCWD, path, TD_CALLER))
TD_AFTER(int, symlinkat, (const char* target, int directory, const char* path), (target, directory, path),
         log_creation(result == 0, directory, path, TD_CALLER))
// It may run between vfork and exec, where the managed stack cannot be walked.
TD_BEFORE(int, chdir, (const char* path), (path),
          log_path(Event::file_probed, AT_FDCWD, path, is_existing_path(AT_FDCWD, path), nullptr))
TD_BEFORE(int, open_by_handle_at, (int mount, void* handle, int flags), (mount, handle, flags),
          log_untraced_call("open_by_handle_at"))
TD_BEFORE(int, chroot, (const char* path), (path), log_untraced_call("chroot"))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier, readability-identifier-naming)

} // namespace td::tracer
