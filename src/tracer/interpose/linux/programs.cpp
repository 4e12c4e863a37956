// Wraps the functions that start programs and load libraries. A program that is requested and never reports
// its start (it is linked statically, or its environment was cleared) makes the class untraceable.

#include "wrapper.hpp"

#include <climits>

#include <alloca.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstring>

namespace td::tracer {

namespace {

void log_process_event(Event event, pid_t process, std::string_view text = {}, bool detail = false) {
  if (is_tracing()) {
    append_record({.event = event, .detail = detail, .number = static_cast<std::uint32_t>(process)}, text);
  }
}

// The dynamic linker opens the libraries that a library needs without calling the wrappers.
void log_loaded_libraries() {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
        if (library->dlpi_name[0] == '/' && get_settings().is_watched_path(library->dlpi_name)) {
          log_path(Event::file_read, AT_FDCWD, library->dlpi_name, true, nullptr);
          log_process_event(Event::binary_loaded, getpid(), library->dlpi_name);
        }
        return 0;
      },
      nullptr);
}

// `program` is empty if it is given by a descriptor.
template <typename Exec>
int trace_exec(const char* program, Exec exec) {
  log_process_event(Event::program_requested, getpid(), program);
  const int result = exec();
  const bool existed = errno != ENOENT;
  log_process_event(Event::program_failed, getpid(), program);
  log_path(Event::file_probed, AT_FDCWD, program, existed, nullptr);
  return result;
}

// This is first called at startup, because the lookup is not safe after vfork.
auto* get_real_execve() {
  return TD_REAL(int(const char*, char* const*, char* const*), execve);
}

[[gnu::constructor]] void log_start(int argument_count, char** arguments) {
  if (!is_tracing()) {
    return;
  }
  const char* program = std::bit_cast<const char*>(getauxval(AT_EXECFN));
  get_real_execve();
  log_process_event(Event::process_started, getpid(), program);
  for (int index = 1; index < argument_count; ++index) {
    log_process_event(Event::argument_passed, getpid(), arguments[index]);
  }
  log_path(Event::file_read, AT_FDCWD, program, true, nullptr);
  char executable[PATH_MAX];
  const long size = call_kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", executable, sizeof executable);
  log_process_event(Event::binary_loaded, getpid(),
                    {executable, static_cast<std::size_t>(std::max(size, 0L))}, true);
  log_loaded_libraries();
}

// Calls `exec` with `first` and the arguments in `rest` up to a null pointer, as an array on the stack.
template <typename Exec>
int collect_arguments(char* first, va_list rest, Exec exec) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 1;
  for (const char* argument = first; argument != nullptr; argument = va_arg(counting, char*)) {
    ++count;
  }
  va_end(counting);
  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  for (std::size_t index = 0; index < count; ++index) {
    arguments[index] = index == 0 ? first : va_arg(rest, char*);
  }
  return exec(arguments);
}

// system and popen start the shell through an internal call, with this process's environment.
void check_shell_is_traced(std::string_view function) {
  const char* preload = find_variable("LD_PRELOAD");
  if (preload == nullptr || std::strstr(preload, trace_log::k_library_name) == nullptr ||
      find_variable(trace_log::k_log_variable) == nullptr) {
    log_untraced_call(function);
  }
}

void log_library(const char* path, const void* library) {
  const ErrnoGuard errno_guard;
  if (library == nullptr) {
    log_path(Event::file_probed, AT_FDCWD, path, is_existing_path(AT_FDCWD, path), nullptr);
  } else if (std::string_view(path).ends_with("/libcoreclr.so")) {
    log_process_event(Event::runtime_loaded, getpid());
  } else {
    log_loaded_libraries();
  }
}

// A library that was loaded by a bare name is known only afterwards.
[[gnu::destructor]] void log_exit() {
  if (is_tracing()) {
    log_loaded_libraries();
  }
}

} // namespace

TD_WRAPPER(int, execve, (const char* path, char* const* arguments, char* const* environment)) {
  return trace_exec(path, [&] { return get_real_execve()(path, arguments, environment); });
}

TD_WRAPPER(int, execvpe, (const char* name, char* const* arguments, char* const* environment)) {
  return trace_exec(name,
                    [&] { return TD_REAL(decltype(wrap_execvpe), execvpe)(name, arguments, environment); });
}

TD_WRAPPER(int, execv, (const char* path, char* const* arguments)) {
  return wrap_execve(path, arguments, environ);
}

TD_WRAPPER(int, execvp, (const char* name, char* const* arguments)) {
  return wrap_execvpe(name, arguments, environ);
}

TD_WRAPPER(int, fexecve, (int descriptor, char* const* arguments, char* const* environment)) {
  return trace_exec(
      "", [&] { return TD_REAL(decltype(wrap_fexecve), fexecve)(descriptor, arguments, environment); });
}

TD_WRAPPER(int, execveat,
           (int directory, const char* path, char* const* arguments, char* const* environment, int flags)) {
  log_path(Event::file_read, directory, path, is_existing_path(directory, path), nullptr);
  return trace_exec("", [&] {
    return TD_REAL(decltype(wrap_execveat), execveat)(directory, path, arguments, environment, flags);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_EXEC_LIST(name, function, environment)                                                            \
  TD_WRAPPER(int, name, (const char* program, char* first, ...)) {                                           \
    va_list rest;                                                                                            \
    va_start(rest, first);                                                                                   \
    const int result = collect_arguments(                                                                    \
        first, rest, [&](char** arguments) { return function(program, arguments, environment); });           \
    va_end(rest);                                                                                            \
    return result;                                                                                           \
  }

// `child` receives a process id.
#define TD_SPAWN(name)                                                                                       \
  TD_WRAPPER(int, name,                                                                                      \
             (pid_t * child, const char* program, const void* actions, const void* attributes,               \
              char* const* arguments, char* const* environment)) {                                           \
    pid_t started = 0;                                                                                       \
    const int error = TD_REAL(decltype(wrap_##name), name)(&started, program, actions, attributes,           \
                                                           arguments, environment);                          \
    if (error != 0) {                                                                                        \
      log_process_event(Event::program_failed, 0, program);                                                  \
      log_path(Event::file_probed, AT_FDCWD, program, error != ENOENT, nullptr);                             \
      return error;                                                                                          \
    }                                                                                                        \
    log_process_event(Event::program_spawned, started, program);                                             \
    if (child != nullptr) {                                                                                  \
      *child = started;                                                                                      \
    }                                                                                                        \
    return 0;                                                                                                \
  }

// These return no process id that could be matched with the child's events.
#define TD_SPAWN_DESCRIPTOR(name)                                                                            \
  TD_BEFORE(int, name,                                                                                       \
            (int* child, const char* program, void* actions, void* attributes, void* arguments,              \
             void* environment),                                                                             \
            (child, program, actions, attributes, arguments, environment), log_untraced_call(#name))

// clang-format off
TD_EXEC_LIST(execl, wrap_execve, environ)
TD_EXEC_LIST(execlp, wrap_execvpe, environ)
TD_EXEC_LIST(execle, wrap_execve, va_arg(rest, char* const*))
TD_SPAWN(posix_spawn) TD_SPAWN(posix_spawnp)
TD_SPAWN_DESCRIPTOR(pidfd_spawn) TD_SPAWN_DESCRIPTOR(pidfd_spawnp)
TD_BEFORE(int, system, (const char* command), (command), check_shell_is_traced("system"))
TD_BEFORE(void*, popen, (const char* command, const char* mode), (command, mode), check_shell_is_traced("popen"))
TD_BEFORE(int, posix_spawn_file_actions_addopen, (void* actions, int descriptor, const char* path, int flags, unsigned mode),
          (actions, descriptor, path, flags, mode),
          log_path((flags & O_ACCMODE) == O_WRONLY ? Event::file_modified : Event::file_read, AT_FDCWD, path,
                    is_existing_path(AT_FDCWD, path), nullptr))
TD_AFTER(void*, dlmopen, (long space, const char* path, int flags), (space, path, flags), log_untraced_call("dlmopen"))
    // clang-format on
    // NOLINTEND(bugprone-macro-parentheses)

    TD_WRAPPER(void*, dlopen, (const char* path, int flags)) {
  auto* const real = TD_REAL(void*(const char*, int), dlopen);
  const std::string_view name = path == nullptr ? "" : path;
  if (!is_tracing() || name.find('/') == std::string_view::npos || name.starts_with('$')) {
    // A tail call: the search for a bare name depends on which library the return address lies in.
    return real(path, flags);
  }
  void* library = real(path, flags);
  log_library(path, library);
  return library;
}

} // namespace td::tracer
