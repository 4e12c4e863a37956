#pragma once

#include "log_writer.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <span>
#include <type_traits>

// Evaluates to the C library's implementation of the wrapped function `name`. It takes no lock, because the
// C++ runtime's locks call syscall, which is wrapped. NOLINTBEGIN(bugprone-macro-parentheses): a type cannot
// stand in parentheses.
#define TD_REAL(type, name)                                                                                  \
  ([] {                                                                                                      \
    static constinit std::atomic<void*> address_of_real = nullptr;                                           \
    if (address_of_real == nullptr) {                                                                        \
      address_of_real = dlsym(RTLD_NEXT, #name);                                                             \
    }                                                                                                        \
    return reinterpret_cast<std::add_pointer_t<type>>(address_of_real.load());                               \
  }())

// Declares a wrapper. Its C++ name is wrap_NAME, because the C library's headers declare the real function.
#define TD_WRAPPER(result, name, parameters)                                                                 \
  extern "C" [[gnu::visibility("default")]] result wrap_##name parameters __asm__(#name);                    \
  result wrap_##name parameters

#define TD_CALLER __builtin_return_address(0)

// Defines a wrapper that calls the real function, and then runs a statement that may use its `result`.
#define TD_AFTER(type, name, parameters, arguments, ...)                                                     \
  TD_WRAPPER(type, name, parameters) {                                                                       \
    type const result = TD_REAL(type parameters, name) arguments;                                            \
    __VA_ARGS__;                                                                                             \
    return result;                                                                                           \
  }

// The same, but it first evaluates the expression `before`.
#define TD_AROUND(type, name, parameters, arguments, before, ...)                                            \
  TD_WRAPPER(type, name, parameters) {                                                                       \
    before;                                                                                                  \
    type const result = TD_REAL(type parameters, name) arguments;                                            \
    __VA_ARGS__;                                                                                             \
    return result;                                                                                           \
  }

// Defines a wrapper that runs a statement, and then calls the real function.
#define TD_BEFORE(type, name, parameters, arguments, ...)                                                    \
  TD_WRAPPER(type, name, parameters) {                                                                       \
    __VA_ARGS__;                                                                                             \
    return TD_REAL(type parameters, name) arguments;                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace td::tracer {

// A wrapper must leave errno as the real function set it.
class ErrnoGuard {
public:
  ErrnoGuard() = default;
  ErrnoGuard(const ErrnoGuard&) = delete;
  ErrnoGuard& operator=(const ErrnoGuard&) = delete;
  ~ErrnoGuard() { errno = m_saved; }

private:
  int m_saved = errno;
};

// The calls that the next five functions make are not logged.
inline auto* get_real_syscall() {
  return TD_REAL(long(long, ...), syscall);
}
template <typename... Arguments>
long call_kernel(long number, Arguments... arguments) {
  return get_real_syscall()(number, arguments...);
}
char* find_variable(std::string_view name);
bool is_existing_path(int directory, const char* path);
// Returns an empty span on failure.
std::span<char> map_file(const char* path, bool writable);

// Returns false if a call on a path that returned `result` failed because the path does not exist.
inline bool is_path_found(long result) {
  return result >= 0 || (errno != ENOENT && errno != ENOTDIR);
}

// Returns the file name of the library that contains `address`, or an empty string.
std::string_view get_library_name(const void* address);

// Logs `record` for the code at `caller`, which called the C library. A null `caller` stands for the user.
void log_call(Record record, std::string_view text, const void* caller);
void log_untraced_call(std::string_view function);

// Logs `path`, which is relative to the descriptor `directory`, unless it is in an ignored directory.
void log_path(Event event, int directory, const char* path, bool existed, const void* caller);
void log_descriptor(Event event, int descriptor, const void* caller);

// log_open logs an attempt to open `path` that returned `descriptor`. Its `was_absent` is the result of
// is_about_to_create before the attempt.
bool is_about_to_create(int directory, const char* path, int flags);
void log_open(int directory, const char* path, int flags, bool was_absent, int descriptor,
              const void* caller);

} // namespace td::tracer
