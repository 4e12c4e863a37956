// Reflection that does not enumerate members, compiler-generated members, version formats and branches on the
// date.

#include "mutation.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;

namespace {

// clang-format off
const std::vector<Mutation> k_reflection{
  {"InterfaceMap", "public interface I { void F(); } public class A : I { [Obsolete] public void F() { } }",
   "typeof(A).GetInterfaceMap(typeof(I)).TargetMethods[0].IsDefined(typeof(ObsoleteAttribute))", "[Obsolete] ", ""},
  {"DefaultInterfaceMethod", "public interface I { void F(); /**/ } public class A : I { public void F() { } }",
   "typeof(A).GetInterfaceMap(typeof(I)).TargetMethods.Length == 1", "/**/", "void G() { }"},
  {"DelegateByName", "public class A { /**/ }",
   R"(Delegate.CreateDelegate(typeof(Action), typeof(A), "Hook", false, false) == null)", "/**/", "static void Hook() { }"},
  {"CurrentMethod", "public class A { [System.Diagnostics.CodeAnalysis.ExcludeFromCodeCoverage] public static MethodBase F() => MethodBase.GetCurrentMethod(); }",
   "A.F().CustomAttributes.Any()", "[System.Diagnostics.CodeAnalysis.ExcludeFromCodeCoverage]", ""},
  {"Accessor", "public class A { /**/ }", "Record.Exception(() => Access.Run(new A())) is MissingMethodException", "/**/", "void Run() { }",
   "static class Access { [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern void Run(A a); }"},
  {"LineNumber", "public class A { /**/ public static void F() => throw new IOException(); }",
   R"(Record.Exception(A.F).StackTrace.Contains("LineNumber.cs:line 2"))", "/**/", "\n"},
  {"InstanceLambda", "public class A { public Action F() => () => { F(); }; }",
   "!typeof(A).GetMethods(BindingFlags.NonPublic | BindingFlags.Instance).Any(method => method.IsDefined(typeof(AsyncStateMachineAttribute)))",
   "() => { F();", "async () => { await Task.Yield(); F();"},
  {"NestedClosure", "public class A { public Func<int> F(int x) => () => x; /**/ }",
   "typeof(A).GetNestedTypes(BindingFlags.NonPublic).Length == 1", "/**/", "public Func<int> G(int y) => () => y;"},
};

// Each edit changes a member that the name in the lookup matches.
const std::vector<Mutation> k_lookups{
  {"Ambiguous", "public class B { /**/ } public class A : B { public void F() { } }",
   R"(Record.Exception(() => typeof(A).GetMethod("F")) == null)", "/**/", "public void F(int x) { }"},
  {"IgnoredCase", "public class A { /**/ }",
   R"(typeof(A).GetProperty("name", BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase) == null)", "/**/", "public int NAME => 1;"},
  {"Prefix", "public class A { /**/ }", R"(typeof(A).GetMember("On*").Length == 0)", "/**/", "public event Action OnSaved;"},
  {"Hidden", "public class B { public int X = 1; } public class A : B { /**/ }",
   R"(typeof(A).InvokeMember("X", BindingFlags.GetField, null, new A(), null) is 1)", "/**/", "public new int X = 2;"},
  {"QualifiedNestedType", "public class A { /**/ }", R"(typeof(A).GetNestedType("ForQualifiedNestedType.B") == null)", "/**/", "public class B { }"},
  {"HiddenByPrivate", "public class B { public int P => 1; } public class A : B { /**/ }", "typeof(A).GetProperties().Length == 1", "/**/", "new int P => 2;"},
  {"InterfaceField", "public interface I { /**/ } public class A : I { }",
   R"(typeof(A).GetField("X", BindingFlags.Public | BindingFlags.Static | BindingFlags.FlattenHierarchy) == null)", "/**/", "const int X = 1;"},
  {"ManyNames", "public class A { /**/ }",
   R"(Enumerable.Range(0, 5000).All(index => typeof(A).GetField("X" + index) == null))", "/**/", "public int X4999;"},
};
// The edit adds members of every kind, none of which has a name that is looked up.
const Mutation k_other_names{"OtherNames",
  "public class A { public static int F() => 1; public int P => 1; public int X; public event Action E; public class N { } /**/ }",
  R"(new object[] { typeof(A).GetMethod("F", (BindingFlags)0x3C), typeof(A).GetProperty("P"), typeof(A).GetField("X"), typeof(A).GetEvent("E"),
     typeof(A).GetNestedType("N"), typeof(A).GetMember("F*").Single(), typeof(A).InvokeMember("F", BindingFlags.InvokeMethod, null, null, null),
     Delegate.CreateDelegate(typeof(Func<int>), typeof(A), "F") }.All(result => result != null))",
  "/**/", "Func<int> G() => () => X; public int Q => 1; public int Y; public event Action D; public class M { }"};

// These depend on much of the assembly.
const std::vector<Mutation> k_scans{
  {"AsyncVoidScan", "public class A { public Action F() => () => { Console.Write(1); }; }",
   R"(!typeof(A).Assembly.GetTypes().Where(type => type.Namespace == "ForAsyncVoidScan").SelectMany(type => type.GetRuntimeMethods())
      .Any(method => method.IsDefined(typeof(AsyncStateMachineAttribute))))", "() => { Console", "async () => { await Task.Yield(); Console"},
  {"TypeCount", "public class A { public Func<int> F(int x) => () => x; /**/ }",
   R"(typeof(A).Assembly.GetTypes().Count(type => type.Namespace == "ForTypeCount") == 2)", "/**/", "public Func<int> G(int y) => () => y;"},
  {"LibraryScan", R"(public class A { public static int Count() => typeof(A).Assembly.GetTypes().Count(type => type.Namespace == "ForLibraryScan"); /**/ })",
   "A.Count() == 2", "/**/", "public Func<int> G(int y) => () => y;"},
  {"StringTokens", R"(public class A { public string F() => "fine"; })",
   R"(!Enumerable.Range(1, 300).Any(offset => { try { return typeof(A).Module.ResolveString(0x70000000 + offset) == "TODO"; } catch { return false; } }))", "fine", "TODO"},
};

// These edits are in code that runs only from the year 2200, so the classes are selected but pass.
const std::vector<Mutation> k_dates{
  {"DateBranch", "public class A { static int G() => H(); static int H() => 7; public static int F() => DateTime.Now.Year < 2200 ? 1 : G(); }", "A.F() > 0", "=> 7", "=> -7"},
  {"DateArgument", "public class A { static int G(DateTime day) => day.Year < 2200 ? 1 : 7; public static int F() => G(DateTime.Today); }", "A.F() > 0", ": 7", ": -7"},
  {"DateWrapper", "public interface IClock { DateTimeOffset Now { get; } } public class Clock : IClock { public DateTimeOffset Now => TimeProvider.System.GetUtcNow(); }\n"
   "public class A(IClock clock) { bool IsLate() => clock.Now.Year >= 2200; public int F() { if (IsLate()) { return 7; } return 1; } }", "new A(new Clock()).F() > 0", "return 7", "return -7"},
  {"DateField", "public class A { public static async Task<int> F() { var day = DateTime.UtcNow; await Task.Yield(); return day.Year < 2200 ? 1 : 7; } }",
   "Task.Run(A.F).Result > 0", ": 7", ": -7"},
};
const Mutation k_timestamp{"Timestamp", "public class A { public DateTime At = DateTime.Now; public int F(int x) => x > 0 ? 1 : 7; }", "new A().F(1) > 0", ": 7", ": -7"};
const Mutation k_version{"VersionFormat", "", "Version.TryParse(typeof(Common).Assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>().InformationalVersion, out _)"};
// clang-format on

} // namespace

TEST_CASE("reflection without enumeration and branches on the date select their classes", "[slow]") {
  std::vector<Mutation> all_mutations{k_timestamp, k_version, k_other_names};
  for (const std::vector<Mutation>& group : {k_reflection, k_lookups, k_scans, k_dates}) {
    all_mutations.insert(all_mutations.end(), group.begin(), group.end());
  }
  Files files = make_mutation_files(all_mutations);
  files["src/Lib/Lib.csproj"] = make_project({}, "<PropertyGroup><EnableSourceControlManagerQueries>false</"
                                                 "EnableSourceControlManagerQueries></PropertyGroup>");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  std::vector<Mutation> failing_mutations = k_reflection;
  failing_mutations.insert(failing_mutations.end(), k_lookups.begin(), k_lookups.end());
  failing_mutations.insert(failing_mutations.end(), k_scans.begin(), k_scans.end());
  for (const Mutation& mutation : k_dates) {
    apply_mutation(sandbox, mutation);
  }
  apply_mutation(sandbox, k_timestamp);
  check_plan(sandbox, {"DateArgument", "DateBranch", "DateField", "DateWrapper", "StringTokens"});
  sandbox.revert_changes();

  // A lambda that becomes async adds no new kind of generated type, because the assembly already has async
  // lambdas.
  check_mutation_is_selected(sandbox, k_scans.front());
  apply_mutation(sandbox, k_other_names);
  check_mutations(sandbox, failing_mutations);

  check_failures(sandbox.run_selected({"--", "-p:VersionSuffix=beta"}), {"VersionFormat"});
}

TEST_CASE("a version from the test framework's context selects its reader, and the build's logging commands "
          "pass through",
          "[extended]") {
  const Sandbox sandbox(
      {{"global.json", R"({"test": {"runner": "Microsoft.Testing.Platform"}})"},
       {"Tests.csproj",
        make_test_project(
            {"xunit.v3/4.0.3"},
            R"(<PropertyGroup><OutputType>Exe</OutputType><Version>6.5.4</Version><EnableDefaultCompileItems>false</EnableDefaultCompileItems></PropertyGroup>
         <ItemGroup><Compile Include="Tests.cs" /><Using Include="Xunit" /></ItemGroup>
         <Target Name="Announce" AfterTargets="Build"><Message Importance="high" Text="##vso[build.addbuildtag]built" /></Target>)")},
       {"Tests.cs",
        make_xunit_class("Reads", R"(TestContext.Current.TestAssembly.AssemblyName.Contains("6.5.4"))") +
            make_xunit_class("Other", "true")}});
  sandbox.record_traces();
  sandbox.edit_file("Tests.csproj", "6.5.4", "7.0.0");
  const CommandResult result = sandbox.run_selected();
  check_tests(result, {"Reads"}, {"Reads"});
  CHECK_THAT(result.output, Catch::Contains("\n##vso[build.addbuildtag]built\n"));
}
