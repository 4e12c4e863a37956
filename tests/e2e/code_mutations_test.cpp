// Edits that a tool which compares executed source lines would miss.

#include "mutation.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;

namespace {

// clang-format off
const std::vector<Mutation> k_shared_state{
  {"StaticConstructor", "public class A { public static int X; static A() { X = 1; } }", "A.X == 1", "X = 1", "X = 2"},
  {"LazySingleton", "public class A { public static readonly Lazy<int> X = new(() => 1); }", "A.X.Value == 1", "=> 1", "=> 2"},
  {"Cache", "public class A { static Dictionary<int, int> c = new(); static int Make() => 1;\n"
            "public static int Get() => c.TryGetValue(0, out var v) ? v : c[0] = Make(); }", "A.Get() == 1", "=> 1", "=> 2"},
  {"Background", "public class A { public static int X; static void Work() { X = 1; }\n"
                 "public static int Get() { var t = new Thread(Work); t.Start(); t.Join(); return X; } }", "A.Get() == 1", "X = 1", "X = 2"},
  {"ClassFixture", "public class A { public int X = 1; }", "", "X = 1", "X = 2",
   R"(public class ClassFixture(A a) : IClassFixture<A> { [Fact] public void T() => Ran.That("ClassFixture", () => a.X == 1); })"},
  {"CollectionFixture", "public class A { public int X = 1; }", "", "X = 1", "X = 2",
   R"([CollectionDefinition("c")] public class Definition : ICollectionFixture<A> { }
      [Collection("c")] public class CollectionFixture(A a) { [Fact] public void T() => Ran.That("CollectionFixture", () => a.X == 1); })"},
  {"TheoryData", "public class A { public static int One() => 1; }", "", "=> 1", "=> 2",
   R"(public class TheoryData { public static IEnumerable<object[]> Rows() => [[A.One()]];
      [Theory, MemberData(nameof(Rows))] public void T(int x) => Ran.That("TheoryData", () => x == 1); })"},
};

const std::vector<Mutation> k_same_il{
  {"NewOverride", "public class A { public virtual int F() => 1; } public class B : A { }", "((A)new B()).F() == 1", "B : A {", "B : A { public override int F() => 2;"},
  {"NewToString", "public class A { }", R"($"{new A()}".EndsWith("A"))", "A {", R"(A { public override string ToString() => "";)"},
  {"OutsideOverride", "public class A : Exception { }", R"(new A().Message != "")", "Exception {", R"(Exception { public override string Message => "";)"},
  {"NewImplementation", "public interface I { int F() => 1; } public class A : I { }", "((I)new A()).F() == 1", "A : I {", "A : I { public int F() => 2;"},
  {"NewInterface", "public interface I { } public class A { }", "(object)new A() is not I", "class A", "class A : I"},
  {"NewStaticConstructor", "public class A { public static int X; }", "A.X == 0", "int X;", "int X; static A() { X = 1; }"},
  {"NewFieldInitializer", "public class A { public static int X; }", "A.X == 0", "int X;", "int X = 1;"},
  {"ReflectedInitializer", "public class A { public static int X; }", R"((int)typeof(A).GetField("X").GetValue(null) == 0)", "int X;", "int X = 1;"},
  {"ForcedInitializer", "public class A { }", "{ RuntimeHelpers.RunClassConstructor(typeof(A).TypeHandle); return true; }", "A {", R"(A { static int x = int.Parse("");)"},
  {"EnumValue", "public enum E { One = 1 }", R"((int)Enum.Parse<E>("One") == 1)", "= 1", "= 2"},
  {"EnumName", "public enum E { One = 1 }", R"(((E)2).ToString() == "2")", "= 1", "= 1, Two"},
  {"FieldType", "public enum E : byte { } public struct S { public E X, Y; }", "Unsafe.SizeOf<S>() == 2", "byte", "long"},
  {"Layout", "[StructLayout(LayoutKind.Explicit)] public struct S { [FieldOffset(0)] public int X; [FieldOffset(0)] public int Y; }",
   "new S { X = 1 }.Y == 1", "(0)] public int Y", "(4)] public int Y"},
  {"ThreadLocal", "public class A { public static int X; }", "{ var t = new Thread(() => A.X = 1); t.Start(); t.Join(); return A.X == 1; }",
   "public static", "[ThreadStatic] public static"},
  {"TypeAttribute", R"([Description("a")] public class A { })", R"(typeof(A).GetCustomAttribute<DescriptionAttribute>().Description == "a")", R"("a")", R"("b")"},
  {"MemberAttribute", "public class A { public void F() { } }", R"(!typeof(A).GetMethod("F").IsDefined(typeof(ObsoleteAttribute)))", "public void", "[Obsolete] public void"},
  {"ParameterAttribute", "public class A { public A(int x) { } }", "!typeof(A).GetConstructors()[0].GetParameters()[0].GetCustomAttributes().Any()", "(int x", "([Description] int x"},
  {"Annotation", "public class A { public void F(string x) { } }", R"(!typeof(A).GetMethod("F").GetParameters()[0].GetCustomAttributes().Any())", "(string", "([System.Diagnostics.CodeAnalysis.NotNull] string"},
  {"DelegateAttribute", "public class A { public static void F() { } }", "!new Action(A.F).Method.GetCustomAttributes().Any()", "public static", "[Obsolete] public static"},
  {"Nullability", "#nullable enable\npublic class A { public string P { get; set; } = \"\"; }",
   R"(new NullabilityInfoContext().Create(typeof(A).GetProperty("P")).ReadState == NullabilityState.NotNull)", "string P", "string? P"},
  {"Serializer", "public class A { public int X => 1; }", R"(JsonSerializer.Serialize(new A()) == "{\"X\":1}")", "=> 1;", "=> 1; public int Y => 2;"},
  {"Mock", "public interface I { void F(); } public class P : DispatchProxy { protected override object Invoke(MethodInfo m, object[] a) => null; }",
   "DispatchProxy.Create<I, P>().GetType().GetMethods(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Instance).Length == 1", "void F();", "void F(); void G();"},
  {"PrivateField", "public class A { int x; }", R"(typeof(A).GetField("x", BindingFlags.NonPublic | BindingFlags.Instance) != null)", "int x", "int y"},
  {"NewEvent", "public class A { }", "typeof(A).GetEvents().Length == 0", "A {", "A { public event Action E;"},
  {"NewNestedType", "public class A { }", "typeof(A).GetNestedTypes().Length == 0", "A {", "A { public class B { }"},
  {"Activation", "public class A { public A(int x) { } }", "Record.Exception(() => Activator.CreateInstance<A>()) != null", "A { ", "A { public A() { } "},
  {"TypeByName", "// None.", R"(Type.GetType("ForTypeByName.A, Lib") == null)", "// None.", "public class A { }"},
  {"Accessor", "public class A { int x = 0; }", "Peek.X(new A()) == 0", "int x = 0", "long x",
   R"(static class Peek { [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "x")] public static extern ref int X(A a); })"},
  {"Discovered", "", "typeof(Seen).GetMethods().Length == 4", "Seen {", "Seen { public void F() { }", "public class Seen { }"},
  {"MethodBody", "public class A { public static int F(int x) { if (x > 0) { return 1; } return 0; } }",
   R"(A.F(0) == 0 && typeof(A).GetMethod("F").GetMethodBody().GetILAsByteArray().Length < 24)", "return 1;", "return x * x * x * x;"},
  {"Import", R"(public class A { [DllImport("libc", EntryPoint = "abs")] public static extern int F(int x); })", "A.F(-1) == 1", R"("abs")", R"("toupper")"},
  {"ParameterName", "public class A { public void F(int x) { } }", R"(typeof(A).GetMethod("F").GetParameters()[0].Name == "x")", "int x", "int y"},
  {"MemberOrder", "public class A { public int X { get; } public int Y { get; } }", R"(typeof(A).GetProperties()[0].Name == "X")",
   "X { get; } public int Y", "Y { get; } public int X"},
  {"InheritedTest", "", "", "class Parent {", R"(class Parent { [Fact] public void New() => Ran.That("InheritedTest", () => false);)",
   "public abstract class Parent { } public class InheritedTest : Parent { [Fact] public void Old() { } }"},
};

const std::vector<Mutation> k_compiler_effects{
  {"Constant", "public class A { public const int X = 1; }", "A.X == 1", "= 1", "= 2"},
  {"DefaultArgument", "public class A { public static int F(int x = 1) => x; }", "A.F() == 1", "= 1", "= 2"},
  {"Overload", "public class A { public static int F(long x) => 1; }", "A.F(0) == 1", "=> 1;", "=> 1; public static int F(int x) => 2;"},
  {"Extension", "public class A { } public static class E { public static int F(this A a) => 1; }", "new A().F() == 1", "class A {", "class A { public int F() => 2;"},
  {"Generator", R"(public partial class A { [System.Text.RegularExpressions.GeneratedRegex("^a+$")] public static partial System.Text.RegularExpressions.Regex R(); })",
   R"(A.R().IsMatch("aa"))", "a+", "b+"},
  {"Conditional", "public class A { public static int F() =>\n#if TWO\n2;\n#else\n1;\n#endif\n}", "A.F() == 1", "", "", "",
   [](const Sandbox& sandbox) { sandbox.write_file("src/Lib/Lib.csproj", make_project({}, "<PropertyGroup><DefineConstants>TWO</DefineConstants></PropertyGroup>")); }},
  {"SwappedLambdas", "public class A { static int G(Func<int> a, Func<int> b) => a() - b(); public static int F() => G(() => 2, () => 1); }", "A.F() == 1",
   "() => 2, () => 1", "() => 1, () => 2"},
  {"SwappedLocals", "public class A { public static async Task<int> F() { int r = 0; using (var d = new StringReader(\"a\")) { r += d.Read(); } using (var d = new StringReader(\"b\")) { r -= d.Read(); } await Task.Yield(); return r; } }",
   "Task.Run(A.F).Result == -1", "r += d.Read(); } using (var d = new StringReader(\"b\")) { r -= d.Read(); }", "r += d.Read(); using (var e = new StringReader(\"b\")) { r -= d.Read(); } }"},
  {"StaticArray", "public class A { public static int[] X = [1, 2, 3, 4, 5]; }", "A.X[4] == 5", "5]", "6]"},
  {"Async", "public class A { public static async Task<int> F() { await Task.Yield(); return 1; } }", "Task.Run(A.F).Result == 1", "return 1", "return 2"},
  {"UnionCase", "public record B; public union A(B, int);", "new A(1).Value is int", "B, int", "B, long"},
  {"Handler", "public class A { public static int F() { try { throw new IOException(); } catch (IOException) { return 1; } } }", "A.F() == 1", "catch (IOException)", "catch (FormatException)"},
  {"ExpressionTree", "public class A { public static int F() => 1; }", "((System.Linq.Expressions.Expression<Func<int>>)(() => A.F())).Compile()() == 1", "=> 1", "=> 2"},
};

const std::vector<Mutation> k_assembly_wide{
  {"Scan", "public interface I { }", "typeof(I).Assembly.GetTypes().Count(typeof(I).IsAssignableFrom) == 1", "I { }", "I { } class A : I { }"},
  {"ModuleScan", "public interface I { }", "typeof(I).Module.GetTypes().Count(typeof(I).IsAssignableFrom) == 1", "I { }", "I { } class A : I { }"},
  {"ExportedScan", "public interface I { }", "typeof(I).Assembly.GetExportedTypes().Count(typeof(I).IsAssignableFrom) == 1", "I { }", "I { } public class A : I { }"},
  {"AssemblyFile", R"(public class A { public static string F() => "needle"; })",
   R"(File.ReadAllBytes(typeof(A).Assembly.Location).AsSpan().IndexOf(System.Text.Encoding.Unicode.GetBytes("needle")) >= 0)", "needle", "thread"},
  {"AssemblyAttribute", "public class A { }", "!typeof(A).Assembly.IsDefined(typeof(CLSCompliantAttribute))", "", "", "",
   [](const Sandbox& sandbox) { sandbox.write_file("src/Lib/Attributes.cs", "[assembly: CLSCompliant(false)]"); }},
  {"NewModuleInitializer", "public class A { public static int X; }", "A.X == 0", "int X;", "int X; [ModuleInitializer] internal static void Start() => X = 1;"},
  {"ModuleInitializer", "", "Starter.X == 1", "X = 1", "X = 2", "static class Starter { public static int X; [ModuleInitializer] internal static void Start() => X = 1; }"},
  {"NewCollection", "", "", "// None.", R"([CollectionDefinition("late")] public class Late : ICollectionFixture<Polluter> { })",
   R"(// None.
      public class Polluter { public static bool IsCreated; public Polluter() => IsCreated = true; }
      [Collection("late")] public class NewCollection { [Fact] public void T() => Ran.That("NewCollection", () => !Polluter.IsCreated); })"},
};
// clang-format on

} // namespace

TEST_CASE("edits of shared state, metadata and compiler-generated code select the classes that they break",
          "[slow]") {
  std::vector<Mutation> all_mutations = k_shared_state;
  all_mutations.insert(all_mutations.end(), k_same_il.begin(), k_same_il.end());
  all_mutations.insert(all_mutations.end(), k_compiler_effects.begin(), k_compiler_effects.end());
  const Sandbox sandbox(make_mutation_files(all_mutations));
  sandbox.record_traces();
  check_mutations(sandbox, all_mutations);
}

TEST_CASE("an assembly-wide change selects the classes that it breaks") {
  const Sandbox sandbox(make_mutation_files(k_assembly_wide));
  sandbox.record_traces();
  apply_mutation(sandbox, k_assembly_wide.front());
  check_plan(sandbox, {"Scan", "ModuleScan", "AssemblyFile"});
  sandbox.revert_changes();
  for (std::size_t index = 2; index < k_assembly_wide.size(); ++index) {
    check_mutation_is_selected(sandbox, k_assembly_wide[index]);
  }
  check_mutations_fail(sandbox, k_assembly_wide);
}

TEST_CASE("an assembly's description selects only the classes that read it", "[extended]") {
  const auto make_description_mutation = [](const std::string& name, const std::string& condition) {
    return Mutation{name, "public class A { }", condition};
  };
  // clang-format off
  const std::vector<Mutation> mutations{
    make_description_mutation("ByType", R"(typeof(A).Assembly.GetCustomAttribute<AssemblyCompanyAttribute>().Company != "Us")"),
    make_description_mutation("IsDefined", "!typeof(A).Assembly.IsDefined(typeof(ExtensionAttribute))"),
    make_description_mutation("All", "!typeof(A).Assembly.GetCustomAttributes().OfType<AssemblyDescriptionAttribute>().Any()"),
    make_description_mutation("Untyped", "!typeof(A).Assembly.GetCustomAttributes(false).OfType<AssemblyDescriptionAttribute>().Any()"),
    make_description_mutation("AsData", R"(!typeof(A).Assembly.CustomAttributes.Any(data => data.ToString().Contains("New")))"),
    make_description_mutation("FromFile", R"(System.Diagnostics.FileVersionInfo.GetVersionInfo(typeof(A).Assembly.Location).CompanyName != "Us")")};
  // clang-format on
  Files files = make_mutation_files(mutations);
  files["tests/Tests/Other.cs"] =
      make_xunit_class("ReadsTitle", "typeof(ForAll.A).Assembly.IsDefined(typeof(AssemblyTitleAttribute))");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  sandbox.write_file(
      "src/Lib/Lib.csproj",
      make_project({}, "<PropertyGroup><Description>New</Description><Authors>Us</Authors></PropertyGroup>"));
  sandbox.write_file("src/Lib/First.cs",
                     "public static class First { public static void Extension(this int x) { } }");
  check_selection(sandbox, get_class_names(mutations), get_class_names(mutations));
}

TEST_CASE("an assembly's version selects only the classes that read it", "[slow][extended]") {
  const auto make_versioned_project = [](const std::string& version) {
    return make_project({}, "<PropertyGroup><Version>" + version + "</Version></PropertyGroup>");
  };
  const auto make_version_mutation = [](const std::string& name, const std::string& condition) {
    return Mutation{name, "public class A { }", condition};
  };
  const auto make_version_text_mutation = [&](const std::string& name, const std::string& text) {
    return make_version_mutation(name, text + R"(.Contains("6.5.4"))");
  };
  // clang-format off
  const std::vector<Mutation> mutations{
    make_version_mutation("Numbers", "typeof(A).Assembly.GetName().Version.Build == 4"),
    make_version_mutation("Renamed", R"({ var name = typeof(A).Assembly.GetName(); name.Name = "Other"; return name.Version.Build == 4; })"),
    make_version_mutation("Referenced", R"(typeof(Unaffected).Assembly.GetReferencedAssemblies().Single(name => name.Name == "Lib").Version.Build == 4)"),
    make_version_mutation("LoadedByName", R"(Assembly.Load("lib, Version=6.5.4.0") != null)"),
    make_version_mutation("DerivedGuid", R"(typeof(A).GUID == new Guid("2d273b43-97a8-338c-ab7c-b60c26d4e13e"))"),
    make_version_text_mutation("AssemblyText", "typeof(A).Assembly.ToString()"),
    make_version_text_mutation("NameText", "typeof(A).Assembly.GetName().ToString()"),
    make_version_text_mutation("Qualified", "typeof(A[]).AssemblyQualifiedName"),
    make_version_text_mutation("TypeArgument", "typeof(Dictionary<int, List<A[]>>[]).FullName"),
    make_version_text_mutation("ByReference", "typeof(List<A>).MakeByRefType().FullName"),
    make_version_text_mutation("Informational", "typeof(A).Assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>().InformationalVersion"),
    make_version_text_mutation("AmongAll", "typeof(A).Assembly.GetCustomAttributes().OfType<AssemblyFileVersionAttribute>().Single().Version"),
    make_version_text_mutation("OfTheFile", "FileVersionInfo.GetVersionInfo(typeof(A).Assembly.Location).FileVersion"),
    make_version_text_mutation("InAMessage", "Record.Exception(() => typeof(A).MakeByRefType().MakeArrayType()).Message")};
  // clang-format on
  Files files = make_mutation_files(mutations);
  files["src/Lib/Lib.csproj"] = make_versioned_project("6.5.4");
  files["tests/Tests/Other.cs"] =
      make_xunit_class(
          "ReadsNames",
          R"(typeof(Common).Assembly.GetName().Name == "Lib" && typeof(Common).FullName == "Common")") +
      make_xunit_class(
          "FormatsOtherNames",
          R"(Common.One() == 1 && typeof(List<int>).FullName != typeof(List<>).AssemblyQualifiedName)") +
      make_xunit_class("Throws",
                       R"(Record.Exception(() => int.Parse("Other, Version=" + Common.One())) != null)") +
      // An assembly that is loaded from bytes may have been compiled against any version.
      make_xunit_class(
          "LoadsBytes",
          "Assembly.Load(File.ReadAllBytes(typeof(Assert).Assembly.Location)) != null && Common.One() == 1");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  const Names version_readers = get_class_names(mutations);
  sandbox.write_file("src/Lib/Lib.csproj", make_versioned_project("6.5.3"));
  Names expected = version_readers;
  expected.insert("LoadsBytes");
  check_selection(sandbox, expected, version_readers);
}

TEST_CASE("an unused branch or field selects the classes whose methods it makes fail in the JIT compiler",
          "[extended]") {
  const auto make_branch_mutation = [](const std::string& name, const std::string& types,
                                       const std::string& untaken_branch, const std::string& old_text,
                                       const std::string& new_text) {
    return Mutation{name,
                    types + " public class A { public static object F(int x) { if (x < 0) { " +
                        untaken_branch + " } return x; } }",
                    "A.F(1) is 1", old_text, new_text};
  };
  // clang-format off
  const std::vector<Mutation> mutations{
    make_branch_mutation("Undeployed", "class Optional { object F() => new Absent.Base(); }", "return null;", "return null", "return new Absent.Base()"),
    make_branch_mutation("UndeployedBase", "class Child : Absent.Base { }", "return null;", "return null", "return new Child()"),
    make_branch_mutation("UndeployedField", "struct Holder { public Absent.Value V; }", "return null;", "return null", "return new Holder()"),
    make_branch_mutation("IndirectBase", "", "return new Middle.Plain();", "Middle.Plain", "Middle.Derived"),
    {"IndirectField", "public class A { public Middle.Small X; public static object F() => new A(); }", "A.F() != null", "Small X;", "Small X; public Middle.Large Y;"},
    make_branch_mutation("NewField", "class Holder { }", "return new Holder();", "Holder { }", "Holder { public Absent.Value V; }"),
    {"UsedNewField", "public class A { public static object F() => new A(); }", "A.F() != null", "A {", "A { public Absent.Value V;"},
    {"NestedSibling", "public class A { public class B { } /**/ }", R"(typeof(A).GetNestedType("B") != null)", "/**/", "class C : Absent.Base { }"},
    make_branch_mutation("NamedGeneric", "class G<T> { }", "return typeof(G<>);", "G<T>", "G<T> : Absent.Base")};
  const Mutation overlap = make_branch_mutation("Overlap", "", "return null;", "return null; } return x; } }",
    "return new U(); } return x; } } [StructLayout(LayoutKind.Explicit)] class U { [FieldOffset(0)] int X; [FieldOffset(0)] object Y; }");
  // clang-format on
  std::vector<Mutation> all_mutations = mutations;
  all_mutations.push_back(overlap);
  Files files = make_mutation_files(all_mutations);
  files["All.slnx"] = make_solution({"src/Absent/Absent.csproj", "src/Middle/Middle.csproj",
                                     "src/Lib/Lib.csproj", "tests/Tests/Tests.csproj"});
  files["src/Absent/Absent.csproj"] = make_project();
  files["src/Absent/Base.cs"] = "namespace Absent; public class Base { } public struct Value { }";
  const std::string undeployed_reference =
      R"(<ItemGroup><ProjectReference Include="../Absent/Absent.csproj" Private="false" PrivateAssets="all" /></ItemGroup>)";
  files["src/Middle/Middle.csproj"] = make_project({}, undeployed_reference);
  files["src/Middle/Types.cs"] =
      "namespace Middle; public class Plain { } public class Derived : Absent.Base { }\n"
      "public struct Small { } public struct Large { public Absent.Value V; }";
  files["src/Lib/Lib.csproj"] = make_project({"../Middle/Middle.csproj"}, undeployed_reference);
  files["tests/Tests/Tests.csproj"] =
      make_xunit_project({"../../src/Lib/Lib.csproj"},
                         "<PropertyGroup><_FindDependencies>false</_FindDependencies></PropertyGroup>");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  check_mutations(sandbox, mutations);
  check_mutation(sandbox, overlap);
}

TEST_CASE("edits of runtime-async methods, and of those that a Release build inlines, select the classes "
          "that they break",
          "[slow]") {
  const std::string configuration = GENERATE("Debug", "Release");
  const auto make_async_mutation = [](const std::string& name, const std::string& members,
                                      const std::string& old_text, const std::string& new_text) {
    return Mutation{name, "public class A { " + members + " }",
                    "Task.Run(async () => await A.F(1)).Result == 1", old_text, new_text};
  };
  // clang-format off
  std::vector<Mutation> mutations{
    make_async_mutation("Resumed", "public static async Task<int> F(int x) { await Task.Yield(); if (x > 0) { await Task.Delay(1); return 1; } return 0; }", "return 1", "return 2"),
    make_async_mutation("Forwarded", "public static Task<int> F(int x) => x > 0 ? G(1) : G(0); static async Task<int> G(int x) { await Task.Yield(); return x; }", "G(1)", "G(2)"),
    make_async_mutation("Completed", "public static async Task<int> F(int x) => await G(x); static ValueTask<int> G(int x) => new(x > 0 ? 1 : 0);", "? 1", "? 2"),
    make_async_mutation("Small", "[MethodImpl(MethodImplOptions.AggressiveOptimization)] public static async Task<int> F(int x) => await G(x); static async Task<int> G(int x) => x > 0 ? 1 : 0;", "? 1", "? 2"),
    make_async_mutation("Generic", "public static async Task<int> F<T>(T x) { await Task.Yield(); return x is int ? 1 : 0; }", "? 1", "? 2"),
    make_async_mutation("Finally", "public static async Task<int> F(int x) { try { await Task.Yield(); } finally { await Task.Delay(1); x *= 1; } return x; }", "*= 1", "*= 2"),
    make_async_mutation("Caught", "static async Task G() { await Task.Yield(); throw new IOException(); }\n"
                       "public static async Task<int> F(int x) { try { await G(); } catch (IOException) { return 1; } return 0; }", "return 1", "return 2"),
    make_async_mutation("Overridden", "class B : A { } public virtual async Task<int> G() => 1; public static async Task<int> F(int x) => await ((A)new B()).G();",
             "B : A {", "B : A { public override async Task<int> G() => 2;"),
    make_async_mutation("Streamed", "static async IAsyncEnumerable<int> G() { await Task.Yield(); yield return 1; } public static async Task<int> F(int x) => await G().SumAsync();", "return 1", "return 2"),
    {"NewlyAsync", "public class A { public static Task F() => throw new IOException(); }", "Record.Exception(() => { _ = A.F(); }) != null", "static Task", "static async Task"}};
  if (configuration == "Release") {
    mutations.push_back({"Inlined", "public class A { static int G(int x) => x > 0 ? 1 : 0;\n"
                         "[MethodImpl(MethodImplOptions.AggressiveOptimization)] public static int F(int x) => G(x); }", "A.F(1) == 1", "? 1", "? 2"});
    mutations.push_back(k_compiler_effects.back());
  }
  // clang-format on
  Files files = make_mutation_files(mutations);
  files["Directory.Build.props"] =
      make_build_props("<PropertyGroup><Features>runtime-async=on</Features></PropertyGroup>");
  files["tests/Tests/Other.cs"] =
      make_xunit_class("TakesAnotherBranch", "Task.Run(() => ForResumed.A.F(0)).Result == 0") +
      make_xunit_class(
          "HasNoStateMachine",
          R"(typeof(Unchanged).GetMethod("F").MethodImplementationFlags == MethodImplAttributes.Async)") +
      "class Unchanged { public async Task F() => await Task.Yield(); }";
  const Sandbox sandbox(files);
  sandbox.record_traces({"--", "-c", configuration});
  check_mutations(sandbox, mutations, {"-c", configuration});
}
