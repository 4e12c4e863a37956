// Derives the C library's functions that access files, directories and programs from its headers and exported
// symbols. The tracer must wrap each one, unless it is exempted here with a reason.

#include "support/sandbox.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

#include <regex>

using namespace td;
using namespace td::testing;

namespace {

constexpr std::string_view k_headers =
    "dirent dlfcn fcntl fts ftw glob mntent nl_types spawn stdio stdlib unistd utime wordexp sys/inotify "
    "sys/stat sys/statfs sys/statvfs sys/time sys/xattr";

// Pairs of a regular expression for function names and the reason that they need no wrapper.
constexpr std::pair<const char*, const char*> k_exemptions[] = {
    {"_IO_.*|__(secure_getenv|statfs|mq_open_2)|ustat",
     "No header declares it, so compiled code does not call it."},
    {"(__)?f(x?stat|statv?fs)(64)?|fdopen|f(get|set|remove)xattr",
     "It takes a descriptor, whose opening was logged."},
    {"[fl]?ch(mod|own)(at)?|l?(set|remove)xattr|[fl]?utime(s|sat|nsat)?|acct|revoke",
     "It changes a file's attributes, and reads nothing."},
    {"fmemopen|fopencookie|open_w?memstream|iconv_open|openlog|openpty|posix_openpt|pidfd_open|fsopen|open_"
     "tree",
     "It opens no file's content."},
    {"posix_spawnattr_.*|posix_spawn_file_actions_(add(f?chdir|close|closefrom|tcsetpgrp)(_np)?|adddup2|"
     "destroy|init)",
     "It only prepares a spawn."},
    {"re_exec|regexec|glob_pattern_p|globfree(64)?|getopt|dlv?sym|mktemp|tempnam", "It only handles text."},
    {"rexec.*", "It is a client of an obsolete protocol."},
    {"(__)?confstr(_chk)?|[gs]et(domain|host)name|getlogin_r|setlogin|(un)?setenv",
     "Its name parameter is not a path."},
    {"name_to_handle_at", "open_by_handle_at is wrapped."},
};

std::string run_shell(const std::string& script) {
  const platform::ProcessResult process = platform::run_process({"sh", {"-c", script}});
  REQUIRE(process.exit.is_success());
  return process.output;
}

Names list_exports(const std::string& library) {
  const Strings names = split(run_shell("nm -D --defined-only \"" + library +
                                        "\" | grep -v GLIBC_PRIVATE | cut -d ' ' -f 3 | cut -d @ -f 1"),
                              '\n');
  return {names.begin(), names.end()};
}

// Returns the functions whose declarations have a text parameter with a name that glibc uses for paths.
Names list_functions_with_paths() {
  std::string includes;
  for (const std::string& header : split(k_headers, ' ')) {
    includes += " -include " + header + ".h";
  }
  const std::regex name(R"((\w+) \()");
  const std::regex path(
      R"(char \*(__restrict|const \*)? ?__(file|filename|path|pathname|name|from|old|template|command|dir|pattern|words|cat_name)\b)");
  Names functions;
  for (const std::string& declaration :
       split(replace_all(run_shell("cc -E -P -D_GNU_SOURCE -xc /dev/null" + includes), "\n", " "), ';')) {
    if (std::smatch match; declaration.starts_with("extern") && std::regex_search(declaration, path) &&
                           std::regex_search(declaration, match, name)) {
      functions.insert(match[1]);
    }
  }
  return functions;
}

} // namespace

TEST_CASE("each C library function that accesses a file, directory or program is wrapped or exempt") {
  const Names declared = list_functions_with_paths();
  REQUIRE(declared.contains("renameat2"));
  const Names wrapped = list_exports(TD_BINARY_DIR "/lib/td/libtd_tracer.so");
  const std::regex access_function(
      ".*(open|exec|spawn|readlink|realpath|scandir|ftw|glob|getdents|rename|getenv).*|.*"
      "stat(at|x|v?fs)?(64)?");
  std::string exemptions = "$^";
  for (const auto& [pattern, reason] : k_exemptions) {
    exemptions += std::string("|") + pattern;
  }
  const std::regex exempt(exemptions);
  Names unwrapped = list_exports("$(cc -print-file-name=libc.so.6)");
  REQUIRE(unwrapped.contains("fexecve"));
  std::erase_if(unwrapped, [&](const std::string& name) {
    return !(declared.contains(name) || std::regex_match(name, access_function)) || wrapped.contains(name) ||
           std::regex_match(name, exempt);
  });
  CAPTURE(unwrapped);
  CHECK(unwrapped.empty());
}
