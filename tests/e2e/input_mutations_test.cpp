// Edits of the files, assemblies and programs that tests use, and of build settings.

#include "mutation.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

EditFunction make_write_function(const std::string& path, const std::string& text) {
  return [=](const Sandbox& sandbox) { sandbox.write_file(path, text); };
}

EditFunction make_replace_function(const std::string& path, const std::string& old_text,
                                   const std::string& new_text) {
  return [=](const Sandbox& sandbox) { sandbox.edit_file(path, old_text, new_text); };
}

Mutation make_input_mutation(const std::string& name, const std::string& condition, EditFunction edit,
                             const std::string& library_source = "") {
  return {
      .name = name, .library_source = library_source, .condition = condition, .custom_edit = std::move(edit)};
}

std::string make_resx(const std::string& value) {
  return R"(<root><resheader name="resmimetype"><value>text/microsoft-resx</value></resheader><data name="Hello"><value>)" +
         value + "</value></data></root>";
}

void compile_native(const Sandbox& sandbox, const std::string& name, const std::string& code) {
  write_file(sandbox.get_outside_directory() / "native.cpp",
             "#include <cstdio>\nextern \"C\" int answer(const char* path) { " + code + " }");
  fs::create_directories(sandbox.get_root() / "native");
  REQUIRE(sandbox
              .run_program("c++", {"-shared", "-fPIC", "-o", "native/" + name + ".so",
                                   (sandbox.get_outside_directory() / "native.cpp").string()})
              .exit_code == 0);
}

constexpr const char* k_helpers = R"(
public static class Inputs
{
    public static string At(string path, [CallerFilePath] string file = "") => Path.GetFullPath($"{file}/../../../{path}");
    public static string Output(string program, params string[] arguments)
    {
        using var child = Process.Start(new ProcessStartInfo(program, arguments) { RedirectStandardOutput = true });
        return child.StandardOutput.ReadToEnd().Trim();
    }
    public static string Resource(string name) => new StreamReader(typeof(Common).Assembly.GetManifestResourceStream(name)).ReadToEnd();
    public static object Call(Assembly plugin, string method) => plugin.GetType("Plugin").GetMethod(method).Invoke(null, null);
    public static string Plugin => At("src/Plugin/bin/Debug/net11.0/Plugin.dll");
    delegate int Answer(string path);
    public static int Native(string name, string path) =>
        Marshal.GetDelegateForFunctionPointer<Answer>(NativeLibrary.GetExport(NativeLibrary.Load(At($"native/{name}.so")), "answer"))(path);
})";

constexpr const char* k_plugin = "src/Plugin/Plugin.cs";

// clang-format off
const std::vector<Mutation> k_inputs{
  make_input_mutation("Embedded", R"(Inputs.Resource("Lib.one.txt") == "1")", make_write_function("src/Lib/one.txt", "2")),
  make_input_mutation("NewResource", R"(typeof(Common).Assembly.GetManifestResourceStream("Lib.three.txt") == null)", make_write_function("src/Lib/three.txt", "3")),
  make_input_mutation("ResourceNames", "typeof(Common).Assembly.GetManifestResourceNames().Length == 3", make_write_function("src/Lib/three.txt", "3")),
  make_input_mutation("Satellite", R"(new System.Resources.ResourceManager("Lib.Texts", typeof(Common).Assembly).GetString("Hello", new("fr")) == "salut")",
        make_write_function("src/Lib/Texts.fr.resx", make_resx("bonjour"))),
  make_input_mutation("NewSatellite", R"(new System.Resources.ResourceManager("Lib.Texts", typeof(Common).Assembly).GetString("Hello", new("de")) == "hello")",
        make_write_function("src/Lib/Texts.de.resx", make_resx("hallo"))),
  make_input_mutation("Snapshot", R"(File.ReadAllText(Inputs.At("data/snapshot.md")) == "1")", make_write_function("data/snapshot.md", "2")),
  make_input_mutation("Enumerated", R"(Directory.GetFiles(Inputs.At("data/cases")).Length == 1)", make_write_function("data/cases/é 2.txt", "")),
  make_input_mutation("Absent", R"(!File.Exists(Inputs.At("data/override.json")))", make_write_function("data/override.json", "{}")),
  make_input_mutation("Deleted", R"(File.Exists(Inputs.At("data/gone.txt")))", [](const Sandbox& sandbox) { fs::remove(sandbox.get_root() / "data/gone.txt"); }),
  make_input_mutation("LinkTarget", R"(File.ReadAllText(Inputs.At("data/fixed")) == "1")", make_write_function("data/target.txt", "2")),
  make_input_mutation("Link", R"(File.ReadAllText(Inputs.At("data/moving")) == "")", [](const Sandbox& sandbox) {
    fs::remove(sandbox.get_root() / "data/moving");
    fs::create_symlink("snapshot.md", sandbox.get_root() / "data/moving");
  }),
  make_input_mutation("NativeRead", R"(Inputs.Native("reader", Inputs.At("data/native.txt")) == '1')", make_write_function("data/native.txt", "2")),
  make_input_mutation("NativeCode", R"(Inputs.Native("one", "") == 1)", [](const Sandbox& sandbox) { compile_native(sandbox, "one", "return 2;"); }),
  make_input_mutation("Script", R"(Inputs.Output("sh", Inputs.At("data/script.sh")) == "1")", make_write_function("data/script.sh", "echo 2")),
  make_input_mutation("ScriptInput", R"(Inputs.Output("sh", "-c", "cat " + Inputs.At("data/piped.txt")) == "1")", make_write_function("data/piped.txt", "2")),
  make_input_mutation("PluginByPath", R"(Inputs.Call(Assembly.LoadFrom(Inputs.Plugin), "ByPath") is 1)", make_replace_function(k_plugin, "ByPath() => 1", "ByPath() => 2")),
  make_input_mutation("PluginFromBytes", R"(Inputs.Call(Assembly.Load(File.ReadAllBytes(Inputs.Plugin)), "FromBytes") is 1)", make_replace_function(k_plugin, "FromBytes() => 1", "FromBytes() => 2")),
  make_input_mutation("PluginInContext", R"(Inputs.Call(new System.Runtime.Loader.AssemblyLoadContext("", true).LoadFromAssemblyPath(Inputs.Plugin), "InContext") is 1)",
        make_replace_function(k_plugin, "InContext() => 1", "InContext() => 2")),
  make_input_mutation("ChildProgram", R"(Inputs.Output("dotnet", Inputs.Plugin) == "1")", make_replace_function(k_plugin, "InChild() => 1", "InChild() => 2")),
  make_input_mutation("LinkedFile", "Linked.One() == 1", make_replace_function("shared/Linked.cs", "=> 1", "=> 2")),
};
// clang-format on

} // namespace

TEST_CASE("an edit of an input selects the classes that it breaks", "[slow]") {
  Files files = make_mutation_files(k_inputs);
  files["All.slnx"] =
      make_solution({"src/Lib/Lib.csproj", "src/Plugin/Plugin.csproj", "tests/Tests/Tests.csproj"});
  files["src/Lib/Lib.csproj"] = make_project(
      {},
      R"(<ItemGroup><EmbeddedResource Include="*.txt" /><Compile Include="../../shared/Linked.cs" /></ItemGroup>)");
  files.merge(Files{
      {"tests/Tests/Inputs.cs",
       k_helpers + make_xunit_class("OtherResource", R"(Inputs.Resource("Lib.two.txt") == "2")") +
           make_xunit_class("OtherPluginMethod",
                            R"(Inputs.Call(Assembly.LoadFrom(Inputs.Plugin), "Other") is 1)") +
           make_xunit_class(
               "TemporaryFile",
               R"({ var name = Guid.NewGuid() + ".tmp"; File.Create(name).Dispose(); return File.ReadAllText(name) == ""; })")},
      {"src/Lib/one.txt", "1"},
      {"src/Lib/two.txt", "2"},
      {"src/Lib/Texts.resx", make_resx("hello")},
      {"src/Lib/Texts.fr.resx", make_resx("salut")},
      {"shared/Linked.cs", "public class Linked { public static int One() => 1; }"},
      {"src/Plugin/Plugin.csproj",
       make_project({}, "<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>")},
      {k_plugin, "public class Plugin { public static int ByPath() => 1; public static int FromBytes() => 1; "
                 "public static int Other() => 1;\n"
                 "public static int InContext() => 1; static int InChild() => 1; static void Main() => "
                 "Console.Write(InChild()); }"},
      {"data/snapshot.md", "1"},
      {"data/cases/1.txt", ""},
      {"data/gone.txt", ""},
      {"data/target.txt", "1"},
      {"data/native.txt", "1"},
      {"data/script.sh", "echo 1"},
      {"data/piped.txt", "1"}});
  const Sandbox sandbox(files);
  fs::create_symlink("target.txt", sandbox.get_root() / "data/fixed");
  fs::create_symlink("cases/1.txt", sandbox.get_root() / "data/moving");
  compile_native(sandbox, "one", "return 1;");
  compile_native(sandbox, "reader", "return fgetc(fopen(path, \"r\"));");
  sandbox.commit_all();
  REQUIRE(sandbox.run_program("dotnet", {"build", "src/Plugin"}).exit_code == 0);
  sandbox.record_traces();

  // No project references the plug-in, and Markdown is usually documentation, but neither edit may be pruned.
  sandbox.edit_file(k_plugin, "ByPath() => 1", "ByPath() => 2");
  check_plan(sandbox, {"PluginByPath", "PluginFromBytes"});
  sandbox.revert_changes();
  sandbox.write_file("data/snapshot.md", "2");
  check_plan(sandbox, {"Snapshot"});
  sandbox.revert_changes();

  check_mutations(sandbox, k_inputs);
}

TEST_CASE("an edit of the build or the host's configuration selects the classes that it breaks", "[slow]") {
  const std::string tests_project = "tests/Tests/Tests.csproj";
  const auto make_metadata_condition = [](const std::string& key) {
    return R"(typeof(Common).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>().Any(a => a.Key == ")" +
           key + R"(" && a.Value == "1"))";
  };
  const std::vector<Mutation> mutations{
      make_input_mutation(
          "Package", R"(Json.Version().StartsWith("13.0.3"))",
          make_replace_function("src/Lib/Lib.csproj", "13.0.3", "13.0.4"),
          "public class Json { public static string Version() => "
          "typeof(Newtonsoft.Json.JsonConvert).Assembly.GetCustomAttribute<AssemblyFileVersionAttribute>()."
          "Version; }"),
      make_input_mutation("RuntimeConfig", R"(AppContext.GetData("Mode") is "1")",
                          make_replace_function("tests/Tests/runtimeconfig.template.json", "1", "2")),
      make_input_mutation(
          "DepsJson",
          R"(!((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Contains("/Extra.dll") && Type.GetType("Extra, Extra") == null)",
          make_replace_function(
              tests_project, "</Project>",
              R"(<ItemGroup><ProjectReference Include="../../src/Extra/Extra.csproj" /></ItemGroup></Project>)")),
      make_input_mutation("Imported", make_metadata_condition("Imported"),
                          make_replace_function("build/imported.props", "\"1\"", "\"2\"")),
      make_input_mutation("Props", make_metadata_condition("Props"),
                          make_replace_function("Directory.Build.props", "\"1\"", "\"2\"")),
      make_input_mutation("GlobalJson", make_metadata_condition("Pinned"),
                          make_write_function("global.json", "{}")),
      make_input_mutation("CustomTarget", R"(File.ReadAllText("taken.txt").Contains("class Extra"))",
                          make_replace_function("src/Extra/Extra.cs", "class Extra", "struct Extra")),
      make_input_mutation(
          "Moved", "Shape.Sides() == 3",
          [](const Sandbox& sandbox) {
            fs::rename(sandbox.get_root() / "src/Extra/Square.cs", sandbox.get_root() / "src/Lib/Square.cs");
          },
          "public static partial class Shape { static partial void Grow(ref int n); public static int "
          "Sides() { int n = 3; Grow(ref n); return n; } }"),
      make_input_mutation("DeletedProject", R"(File.Exists("../../../../../src/Old/Old.csproj"))",
                          [](const Sandbox& sandbox) {
                            sandbox.edit_file("All.slnx", R"(<Project Path="src/Old/Old.csproj" />)", "");
                            fs::remove_all(sandbox.get_root() / "src/Old");
                          })};
  Files files = make_mutation_files(mutations);
  files["All.slnx"] =
      make_solution({"src/Lib/Lib.csproj", "src/Extra/Extra.csproj", "src/Old/Old.csproj", tests_project});
  files["src/Lib/Lib.csproj"] =
      make_project({"Newtonsoft.Json/13.0.3"}, R"xml(<Import Project="../../build/imported.props" />
    <ItemGroup Condition="!Exists('../../global.json')"><AssemblyMetadata Include="Pinned" Value="1" /></ItemGroup>)xml");
  files[tests_project] = make_xunit_project(
      {"../../src/Lib/Lib.csproj"},
      R"xml(<ItemGroup><None Update="xunit.runner.json" CopyToOutputDirectory="Always" /></ItemGroup>
    <Target Name="Take" AfterTargets="Build"><Copy SourceFiles="../../src/Extra/Extra.cs" DestinationFiles="$(OutDir)taken.txt" /></Target>)xml");
  files.merge(Files{
      {"Directory.Build.props",
       make_build_props(R"(<ItemGroup><AssemblyMetadata Include="Props" Value="1" /></ItemGroup>)")},
      {"build/imported.props",
       R"(<Project><ItemGroup><AssemblyMetadata Include="Imported" Value="1" /></ItemGroup></Project>)"},
      {"tests/Tests/runtimeconfig.template.json", R"({"configProperties": {"Mode": "1"}})"},
      {"tests/Tests/xunit.runner.json", R"({"failSkips": false})"},
      {"tests/Tests/Skipping.cs", R"(public class Skipping { [Fact(Skip = "Later")] public void T() { } })"},
      {"src/Old/Old.csproj", make_project()},
      {"src/Extra/Extra.csproj", make_project()},
      {"src/Extra/Extra.cs", "public class Extra { }"},
      {"src/Extra/Square.cs", "namespace ForMoved;\n#if !EXTRA\npublic static partial class Shape { static "
                              "partial void Grow(ref int n) => n++; }\n#endif"}});
  files["src/Extra/Extra.csproj"] =
      make_project({}, "<PropertyGroup><DefineConstants>EXTRA</DefineConstants></PropertyGroup>");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  for (const Mutation& mutation : mutations) {
    check_mutation_is_selected(sandbox, mutation);
  }
  const Mutation runner_settings{.name = "Skipping",
                                 .custom_edit =
                                     make_replace_function("tests/Tests/xunit.runner.json", "false", "true")};
  check_mutation_is_selected(sandbox, runner_settings);

  // A skipped test creates no marker.
  apply_mutation(sandbox, runner_settings);
  CHECK_THAT(check_mutations_fail(sandbox, mutations).output, Contains("Failed Skipping.T"));
}
