// Wraps the C library's functions that list directories. Those that traverse a tree open its directories
// through internal calls, so their root is logged with Event::tree_listed.

#include "wrapper.hpp"

#include <climits>

#include <fcntl.h>

#include <array>

namespace td::tracer {

namespace {

void log_enumeration(Event event, int directory, const char* path, const void* caller) {
  log_path(event, directory, path, is_existing_path(directory, path), caller);
}

void log_glob(std::string_view pattern, const void* caller) {
  const std::size_t wildcard = std::min(pattern.find_first_of("*?[{\\"), pattern.size());
  const std::size_t length = pattern.substr(0, wildcard).rfind('/') + 1;
  std::array<char, PATH_MAX> root{"."};
  if (pattern.starts_with('~') || length >= root.size()) {
    return log_untraced_call("glob");
  }
  pattern.copy(root.data(), length);
  const bool is_recursive = pattern.find('/', wildcard) != std::string_view::npos;
  log_enumeration(is_recursive ? Event::tree_listed : Event::directory_listed, AT_FDCWD, root.data(), caller);
}

void log_trees(char* const* roots, const void* caller) {
  for (; *roots != nullptr; ++roots) {
    log_enumeration(Event::tree_listed, AT_FDCWD, *roots, caller);
  }
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
// These pass the arguments after the first as register-sized integers, so one macro fits all signatures.
#define TD_LIST(type, name, first_type, ...)                                                                 \
  TD_BEFORE(type, name, (first_type first, long second, long third, long fourth),                            \
            (first, second, third, fourth), __VA_ARGS__)
#define TD_LIST_PATH(type, name, event)                                                                      \
  TD_LIST(type, name, const char*, log_enumeration(event, AT_FDCWD, first, TD_CALLER))
#define TD_LIST_DESCRIPTOR(type, name)                                                                       \
  TD_LIST(type, name, int, log_descriptor(Event::directory_listed, first, TD_CALLER))
#define TD_LIST_AT(name)                                                                                     \
  TD_BEFORE(int, name, (int directory, const char* path, void* entries, void* filter, void* compare),        \
            (directory, path, entries, filter, compare),                                                     \
            log_enumeration(Event::directory_listed, directory, path, TD_CALLER))

// clang-format off
TD_LIST_PATH(void*, opendir, Event::directory_listed)
TD_LIST_PATH(int, scandir, Event::directory_listed) TD_LIST_PATH(int, scandir64, Event::directory_listed)
TD_LIST_PATH(int, ftw, Event::tree_listed) TD_LIST_PATH(int, ftw64, Event::tree_listed)
TD_LIST_PATH(int, nftw, Event::tree_listed) TD_LIST_PATH(int, nftw64, Event::tree_listed)
TD_LIST_DESCRIPTOR(void*, fdopendir) TD_LIST_DESCRIPTOR(long, getdents64)
TD_LIST_DESCRIPTOR(long, getdirentries) TD_LIST_DESCRIPTOR(long, getdirentries64)
TD_LIST_AT(scandirat) TD_LIST_AT(scandirat64)
TD_LIST(int, glob, const char*, log_glob(first, TD_CALLER))
TD_LIST(int, glob64, const char*, log_glob(first, TD_CALLER))
TD_LIST(void*, fts_open, char* const*, log_trees(first, TD_CALLER))
TD_LIST(void*, fts64_open, char* const*, log_trees(first, TD_CALLER))
TD_LIST(int, wordexp, const char*, log_untraced_call("wordexp"))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

} // namespace td::tracer
