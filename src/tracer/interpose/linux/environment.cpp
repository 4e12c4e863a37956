// Wraps the C library's functions that read an environment variable.

#include "wrapper.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

namespace td::tracer {

namespace {

char* read_variable(const char* name, const void* caller) {
  const ErrnoGuard errno_guard;
  // Reads by managed code are logged by a hook, which also sees those that do not call the C library.
  if (is_tracing() && get_library_name(caller) != "libSystem.Native.so") {
    log_call({.event = Event::variable_read, .detail = 1}, name, caller);
  }
  return find_variable(name);
}

} // namespace

// It does not call the real getenv, because an allocator may read variables before dlsym can allocate.
char* find_variable(std::string_view name) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name.data(), name.size()) == 0 && (*entry)[name.size()] == '=') {
      return *entry + name.size() + 1;
    }
  }
  return nullptr;
}

TD_WRAPPER(char*, getenv, (const char* name)) {
  return read_variable(name, TD_CALLER);
}

TD_WRAPPER(char*, secure_getenv, (const char* name)) {
  return getauxval(AT_SECURE) != 0 ? nullptr : read_variable(name, TD_CALLER);
}

} // namespace td::tracer
