// Files that native code, child processes and the test runner access for a test.

#include "mutation.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// A C program that accesses data/NAME by the technique NAME. It exits with 0 if file.txt contains "1" and
// sub/ has one entry.
constexpr const char* k_tool_source = R"c(#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
static int count;
static int visit(const char* path, const struct stat* status, int kind, struct FTW* walk) { return ++count, 0; }
static int check(long descriptor) { char first = 0; return read(descriptor, &first, 1) != 1 || first != '1'; }
#define TECHNIQUE(name) if (strcmp(arguments[2], name) == 0)
int main(int argument_count, char** arguments) {
  char* empty[] = {NULL};
  char* grep[] = {"grep", "-q", "1", "file.txt", NULL};
  struct dirent** entries;
  glob_t matches;
  if (chdir(arguments[1]) != 0 || chdir(arguments[2]) != 0) return 2;
#ifdef INLINE
  long descriptor = SYS_open;
  __asm__ volatile("syscall" : "+a"(descriptor) : "D"("file.txt"), "S"(0) : "rcx", "r11", "memory");
  return check(descriptor);
#endif
  TECHNIQUE("Freopen") return !freopen("file.txt", "r", stdin) || getchar() != '1';
  TECHNIQUE("Syscall") return check(syscall(SYS_openat, AT_FDCWD, "file.txt", O_RDONLY));
  TECHNIQUE("RenameAt") return renameat(AT_FDCWD, "file.txt", AT_FDCWD, "moved") || check(open("moved", O_RDONLY)) | rename("moved", "file.txt");
  TECHNIQUE("Shell") return system("grep -q 1 file.txt") != 0;
  TECHNIQUE("Popen") return fgetc(popen("cat file.txt", "r")) != '1';
  TECHNIQUE("Execlp") return execlp("grep", "grep", "-q", "1", "file.txt", NULL);
  TECHNIQUE("Fexecve") return fexecve(open("/bin/grep", O_RDONLY), grep, environ);
  TECHNIQUE("Scandir") return scandir("sub", &entries, NULL, NULL) != 3;
  TECHNIQUE("Glob") return glob("*/*", 0, NULL, &matches) || matches.gl_pathc != 1;
  TECHNIQUE("Nftw") return nftw(".", visit, 4, 0) || count != 4;
  TECHNIQUE("ClearedExecle") return execle("/bin/grep", "grep", "-q", "1", "file.txt", NULL, empty);
  TECHNIQUE("ClearedSystem") return clearenv() || system("/bin/grep -q 1 file.txt");
  return 2;
}
)c";

} // namespace

TEST_CASE("every native file or directory access is a dependency, or makes the class untraceable") {
  const Names file_readers{"Execlp", "Fexecve", "Freopen", "Popen", "RenameAt", "Syscall", "Shell"};
  const Names directory_readers{"Glob", "LazyRows", "Nftw", "Scandir"};
  const Names untraceable{"ClearedExecle", "ClearedSystem", "Inline"};
  Files files = make_mutation_files();
  std::string& tests = files["tests/Tests/Access.cs"] = R"cs(static class Tool {
  public static string Root => Path.GetFullPath(AppContext.BaseDirectory + "../../../../../");
  public static bool Run(string program, string name) {
    using var child = Process.Start(Root + "../" + program, [Root + "data", name]);
    child.WaitForExit();
    return child.ExitCode == 0;
  }
}
public class LazyRows {
  public static IEnumerable<object[]> Rows() => Directory.EnumerateFiles(Tool.Root + "data/LazyRows", "*", SearchOption.AllDirectories).Select(path => new object[] { path });
  [Theory, MemberData(nameof(Rows))] public void Run(string path) => Ran.That("LazyRows", () => !path.EndsWith("new"));
}
)cs";
  Names all_classes;
  for (const Names& group : {file_readers, directory_readers, untraceable}) {
    for (const std::string& name : group) {
      all_classes.insert(name);
      files["data/" + name + "/file.txt"] = "1";
      files["data/" + name + "/sub/old"] = "";
      tests += name == "LazyRows"
                   ? ""
                   : make_xunit_class(name, fmt::format(R"(Tool.Run("{}", "{}"))",
                                                        name == "Inline" ? "inline" : "tool", name));
    }
  }
  const Sandbox sandbox(files);
  write_file(sandbox.get_outside_directory() / "tool.c", k_tool_source);
  REQUIRE(sandbox
              .run_program(
                  "sh",
                  {"-c",
                   "cd .. && cc -D_GNU_SOURCE -o tool tool.c && cc -D_GNU_SOURCE -DINLINE -o inline tool.c"})
              .exit_code == 0);
  sandbox.record_traces();
  CHECK_THAT(sandbox.run_td({"map", "info"}).output,
             Contains("Inline always runs: it runs inline, which makes system calls"));
  check_tests(sandbox.run_selected({"--", "--no-build"}), untraceable);

  for (const std::string& name : all_classes) {
    sandbox.write_file("data/" + name + (directory_readers.contains(name) ? "/sub/new" : "/file.txt"), "2");
  }
  check_tests(sandbox.run_selected({"--", "--no-build"}), all_classes, all_classes);
}
