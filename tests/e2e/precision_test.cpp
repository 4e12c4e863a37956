// Edits that must select few classes, or none. Each test asserts the exact set that ran.

#include "mutation.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_library_path = "src/Lib/Code.cs";
constexpr const char* k_tests_path = "tests/Tests/Tests.cs";

Files make_files(const std::string& code, const std::string& tests) {
  Files files = make_mutation_files();
  files[k_library_path] = code;
  files[k_tests_path] = tests;
  return files;
}

// Returns the method `name`, which contains each construct whose generated name has a compiler-assigned
// ordinal.
std::string make_numbered_method(const std::string& name) {
  return "public static int " + name + R"((int x) {
      int Local(int y) => y + x;
      static async Task<int> Later() { await Task.Yield(); return 1; }
      static IEnumerable<int> Each() { yield return 1; }
      dynamic loose = 1;
      int[] table = [1, 2, 3, )" +
         std::to_string(name.size()) + R"(];
      return Each().Select(y => y + 1).Select(y => y + x).Select(Math.Abs).Sum() + Local(1) + Task.Run(Later).Result
           + new { )" +
         name +
         R"( = 1 }.ToString().Length + (int)(loose + 1) + table[0] + Generic<int>.Use(1) + Hidden.One(); }
)";
}

} // namespace

TEST_CASE("compiler-assigned ordinals and the order of methods select nothing", "[extended]") {
  const std::string helpers = "file class Hidden { public static int One() => 1; }\n"
                              "public class Generic<T> { /*generic*/ public static int Use(T x) => new[] { x "
                              "}.Count(y => y.Equals(x)) + new[] { x }.Count(y => true); }\n";
  const std::string caller_path_methods =
      R"(public static string Where([CallerFilePath] string file = "") => file; public static string Here() => Where();)";
  const Sandbox sandbox(
      make_files(helpers + "public class Code { " + make_numbered_method("Used") + caller_path_methods + " }",
                 make_xunit_class("Numbered", "Code.Used(1) > 0") +
                     make_xunit_class("CallerPath", R"(Code.Here().EndsWith("Code.cs"))")));
  sandbox.record_traces();

  const Sandbox clone = sandbox.clone_repository("elsewhere");
  clone.write_file(k_library_path, "class Earlier { " + make_numbered_method("A") + " }\n" + helpers +
                                       "public class Code { " + caller_path_methods +
                                       make_numbered_method("Before") + make_numbered_method("Used") + " }");
  clone.edit_file(
      k_library_path, "/*generic*/",
      "static int Other(T x) => new[] { x }.Count(y => x == null) + new[] { x }.Count(y => false);");
  clone.commit_all();
  clone.write_file(
      "src/Lib/Lib.csproj",
      make_project(
          {}, "<PropertyGroup><PackageTags>unused</PackageTags><Version>1.0.0</Version></PropertyGroup>"));
  check_selection(clone, {});
}

TEST_CASE("an edit selects only the classes that cover its member, block or data source") {
  const Sandbox sandbox(make_files(
      R"(public enum Size { Small }
         public interface IShape { int Sides(); }
         public class Square : IShape { public int Sides() => 4; public Size Size => Size.Small; }
         public static class Code {
             public static int Sign(int x) { if (x < 0) { return -1; } return 1; }
             public static async Task<int> Later(bool fail) { await Task.Yield(); try { if (fail) throw new IOException(); return 1; } catch (IOException) { return 2; } }
             public static int Unused() => 0;
             public static int Seed() => 5;
         }
         public static class Limits { public static int Least = 1, Most = 9; })",
      make_xunit_class("Negative", "Code.Sign(-5) < 0") + make_xunit_class("Positive", "Code.Sign(5) > 0") +
          make_xunit_class("Throws", "Task.Run(() => Code.Later(true)).Result > 1") +
          make_xunit_class("Returns", "Task.Run(() => Code.Later(false)).Result == 1") +
          make_xunit_class("Calls",
                           "((IShape)new Square()).Sides() == 4 && new Square().Size == Size.Small") +
          make_xunit_class("ReadsLeast", "Limits.Least > 0") +
          make_xunit_class("ReadsMost", "Limits.Most > 0") +
          make_xunit_class("Reflects", "typeof(Square).GetProperties().Length > 0") +
          make_xunit_class("NamesSize", R"(Size.Small.ToString() == "Small")") +
          make_xunit_class("Scans", "typeof(Code).Assembly.GetExportedTypes().Length > 0") +
          R"(public class Rows { public static IEnumerable<object[]> Data() => [[Code.Seed()]];
                 [Theory, MemberData(nameof(Data))] public void T(int x) => Ran.That("Rows", () => x > 0); })"));
  sandbox.record_traces();

  sandbox.edit_file(k_library_path, "{ return -1; }",
                    "{ var twice = 2 * x; if (twice < -100) { return -2; } return -1; }");
  sandbox.edit_file(k_library_path, "{ return 2; }", "{ return 3; }");
  sandbox.edit_file(k_library_path, "Seed() => 5", "Seed() => 6");
  sandbox.edit_file(k_library_path, "Unused() => 0", "Unused() => 1");
  sandbox.edit_file(
      k_library_path, "Most = 9;",
      "Most = 8; static readonly Lock Gate = new(); static readonly char[] Signs = ['+', '-', '*'];");
  CHECK_THAT(check_selection(sandbox, {"Negative", "Throws", "Rows", "ReadsMost"}).output,
             Contains("no test covers:\n  Code.Unused(), src/Lib/Code.cs:7\n"));

  sandbox.edit_file(k_library_path, "int Sides(); }", "int Sides(); int Area(); }");
  sandbox.edit_file(
      k_library_path, "=> 4;",
      "=> 4; public int Area() => 1; public int Colour { get; set; } public static Square Unit { "
      "get; } = new();");
  sandbox.edit_file(k_library_path, "Sign(int x)",
                    "Sign([System.Diagnostics.CodeAnalysis.ConstantExpected] int x)");
  sandbox.edit_file(k_library_path, "{ Small }", "{ Small, Large }");
  sandbox.write_file("src/Lib/More.cs", "public class Circle { }");
  sandbox.edit_file(k_library_path, "Most = 9;", R"(Most = 9, Parsed = int.Parse("");)");
  check_selection(sandbox, {"Reflects", "NamesSize", "Scans", "ReadsLeast", "ReadsMost"},
                  {"ReadsLeast", "ReadsMost"});

  CHECK_THAT(sandbox.run_td({"why", k_library_path}).output,
             Contains("Negative (") && Contains("): Code.Sign()") && Contains("8 classes covered"));
}

TEST_CASE("new lambdas, closures and locals in one branch do not select the classes of a later one",
          "[extended]") {
  const std::string method_body = R"((bool first, T[] items) {
      if (first) { /*first*/ return 1; }
      { var least = items.Length; var named = new List<string> { "a" };
        foreach (var name in named) { if (items.Count(item => name.Length <= least) == 0) { return 0; } }
        return items.Select(item => 2).Sum(); } })";
  const Sandbox sandbox(
      make_files("public class Code<T> { public static int Now" + method_body +
                     "\npublic static async Task<int> Later" + method_body + " }",
                 make_xunit_class("First", "Code<int>.Now(true, [1]) == 1") +
                     make_xunit_class("Second", "Code<int>.Now(false, [1]) == 2") +
                     make_xunit_class("FirstLater", "Code<int>.Later(true, [1]).Result == 1") +
                     make_xunit_class("SecondLater", "Code<int>.Later(false, [1]).Result == 2")));
  sandbox.record_traces();

  sandbox.write_file(k_library_path, replace_all(read_file(sandbox.get_root() / k_library_path), "/*first*/",
                                                 R"(var most = 3L; foreach (var number in new long[] { 1 }) {
                                         if (!new[] { 1.0 }.Where(real => real > 0).Any(real => real + number < most)) { return 0; } })"));
  check_plan(sandbox, {"First", "FirstLater"});
  sandbox.revert_changes();

  // The recorded lambda no longer exists, so the reason names its enclosing method.
  sandbox.write_file(k_library_path,
                     replace_all(read_file(sandbox.get_root() / k_library_path), "item => 2", "each => 3"));
  CHECK_THAT(check_selection(sandbox, {"Second", "SecondLater"}, {"Second", "SecondLater"}).output,
             Contains("Second: Code.Now() changed, src/Lib/Code.cs:") && !Contains("was removed"));
}

TEST_CASE(
    "a build timestamp selects nothing, and an edit of its format or a package update selects its users",
    "[extended]") {
  Files files = make_files(
      "public class Code { public static string Name() => typeof(Castle.Core.Logging.NullLogger).Name; "
      "public static int One() => 1; }",
      make_xunit_class("UsesPackage", R"(Code.Name() != "")") +
          make_xunit_class(
              "ReadsTimestamp",
              R"(typeof(Code).Assembly.GetCustomAttribute<AssemblyMetadataAttribute>().Value.Contains("T"))"));
  files["src/Lib/Lib.csproj"] = make_project(
      {"Castle.Core/5.1.1"},
      R"x(<ItemGroup><AssemblyMetadata Include="Built" Value="$([System.DateTime]::UtcNow.ToString(o))" /></ItemGroup>)x");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  sandbox.edit_file(k_library_path, "=> 1", "=> 2");
  check_selection(sandbox, {});
  sandbox.edit_file("src/Lib/Lib.csproj", "ToString(o)", "Ticks");
  check_selection(sandbox, {"ReadsTimestamp"}, {"ReadsTimestamp"});
  // Unaffected uses the library, but not the package.
  sandbox.edit_file("src/Lib/Lib.csproj", "5.1.1", "5.2.1");
  check_plan(sandbox, {"UsesPackage"});
}

TEST_CASE("a slow class is selected method by method if its methods pass in isolation") {
  const Sandbox sandbox(
      make_files("public class Code { public static int One() => 1; public static int Two() => 2; }", R"(
      public class Slow {
          [Fact] public void A() => Ran.That("A", () => { Thread.Sleep(2000); return Code.One() > 0; });
          [Fact] public void B() => Ran.That("B", () => { Thread.Sleep(2000); return Code.Two() > 0; });
      })"));
  sandbox.record_traces();
  sandbox.record_traces({"--full", "--split-above", "1s", "--", "--no-build"});
  sandbox.edit_file(k_library_path, "=> 2", "=> 3");
  sandbox.commit_all();
  check_tests(sandbox.run_td({"test", "--base", "HEAD~1"}), {"B"});
  CHECK(sandbox.record_traces({"--split-above", "1s", "--", "--no-build"}).executed == Names{"B"});
  CHECK(sandbox.record_traces({"--", "--no-build"}).executed.empty());
}
