// Resources that are read by key, directories that are searched with a pattern, and the fallback to entire
// files for a library version that td does not know. All share one recording.

#include "checks.hpp"
#include "support/projects.hpp"
#include "unknown_version.hpp"

#include <fmt/core.h>

using namespace td;
using namespace td::testing;

namespace {

constexpr const char* k_read_helpers = R"(using System.Globalization;
using Microsoft.AspNetCore.Builder;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Localization;

namespace Tests { class Texts { } }

static class Read
{
    public static System.Resources.ResourceManager Texts { get; } = new(typeof(Tests.Texts));

    public static string French(string key)
    {
        CultureInfo.CurrentUICulture = new CultureInfo("fr");
        return new ServiceCollection().AddLogging().AddLocalization().BuildServiceProvider()
            .GetRequiredService<IStringLocalizer<Tests.Texts>>()[key];
    }

    public static string Locate(string path, [System.Runtime.CompilerServices.CallerFilePath] string source = "") =>
        Path.Combine(Path.GetDirectoryName(source), "..", path);

    public static int Snapshots() => Directory.GetFiles(Locate("snapshots/"), "A.B*.verified.*").Length;

    public static int CountLate(string directory, Action<System.IO.Enumeration.FileSystemEnumerable<string>, EnumerationOptions> change)
    {
        var options = new EnumerationOptions();
        var files = Directory.EnumerateFiles(Locate(directory), "*.png", options);
        change((System.IO.Enumeration.FileSystemEnumerable<string>)files, options);
        return files.Count();
    }

    public static bool MapAssets()
    {
        var builder = WebApplication.CreateSlimBuilder();
        return builder.Build().MapStaticAssets(Locate("web/App.staticwebassets.endpoints.json")) != null;
    }

    public static bool HasAsset(string path)
    {
        var builder = WebApplication.CreateEmptyBuilder(new() { ContentRootPath = Locate("web") });
        builder.Configuration["staticWebAssets"] = Locate("web/App.staticwebassets.runtime.json");
        Microsoft.AspNetCore.Hosting.StaticWebAssets.StaticWebAssetsLoader.UseStaticWebAssets(builder.Environment, builder.Configuration);
        return builder.Environment.WebRootFileProvider.GetFileInfo(path).Exists;
    }
}
)";

constexpr std::pair<const char*, const char*> k_reading_classes[] = {
    {"PresentKey", R"(Read.Texts.GetString("Hello") == "hello")"},
    {"AbsentKey", R"(Read.Texts.GetString("Later") == null)"},
    {"SatelliteKey", R"(Read.French("Bye") == "au revoir")"},
    {"OtherCase",
     R"(new System.Resources.ResourceManager(typeof(Tests.Texts)) { IgnoreCase = true }.GetString("BYE") == "bye")"},
    {"RawStream",
     R"(Read.Texts.GetString("Bye") == "bye" && typeof(Read).Assembly.GetManifestResourceStream("Tests.Texts.resources").Length > 0)"},
    {"Pattern", "Read.Snapshots() == 1"},
    {"Recursive",
     R"(Read.Snapshots() > 0 && Directory.GetFiles(Read.Locate("snapshots"), "*.png", SearchOption.AllDirectories).Length == 0)"},
    {"LateRecursion",
     R"(Read.CountLate("images", (_, options) => options.RecurseSubdirectories = true) == 0)"},
    {"LateFilter", R"(Read.CountLate("images", (files, _) => files.ShouldIncludePredicate = null) == 1)"},
    {"UnknownEndpoints", "Read.MapAssets()"},
    {"UnknownConfiguration",
     R"(new ConfigurationBuilder().AddJsonFile(Read.Locate("web/appsettings.json")).Build()["Color"] == "red")"},
    {"UnknownAssets", R"(!Read.HasAsset("absent.css"))"}};

// The libraries of which the fixture has a copy with an unknown version.
constexpr const char* k_unknown_libraries[] = {"Microsoft.Extensions.Configuration.Json.dll",
                                               "Microsoft.AspNetCore.Hosting.dll",
                                               "Microsoft.AspNetCore.StaticAssets.dll"};

std::string make_resx(const std::map<std::string, std::string>& entries) {
  std::string text = "<root>";
  for (const auto& [key, value] : entries) {
    text += fmt::format(R"(<data name="{}"><value>{}</value></data>)", key, value);
  }
  return text + "</root>";
}

Files make_reading_files() {
  Files files{
      {"All.slnx", make_solution({"Tests/Tests.csproj"})},
      {"Tests/Read.cs", k_read_helpers},
      {"Tests/Classes.cs", "using Microsoft.Extensions.Configuration;\n"},
      {"Tests/Texts.resx", make_resx({{"Hello", "hello"}, {"Bye", "bye"}, {"Unused", "old"}})},
      {"Tests/Texts.fr.resx", make_resx({{"Hello", "bonjour"}, {"Bye", "au revoir"}})},
      {"snapshots/A.B.verified.txt", ""},
      {"images/notes.txt", ""},
      {"web/appsettings.json", R"({"Color": "red"})"},
      {"web/App.staticwebassets.endpoints.json",
       R"({"Version": 1, "ManifestType": "Publish", "Endpoints": [{"Route": "old.css", "AssetFile": "a.css",)"
       R"("Selectors": [], "ResponseHeaders": [], "EndpointProperties": []}]})"},
      {"web/App.staticwebassets.runtime.json",
       R"({"ContentRoots": ["/"], "Root": {"Children": {)"
       R"("old.css": {"Asset": {"ContentRootIndex": 0, "SubPath": "a.css"}}}}})"}};
  std::string items = R"(<FrameworkReference Include="Microsoft.AspNetCore.App" />)";
  for (const std::string file_name : k_unknown_libraries) {
    files["lib/" + file_name] = make_unknown_version(file_name);
    items += fmt::format(R"(<Reference Include="../lib/{}" />)", file_name);
  }
  files["Tests/Tests.csproj"] = make_xunit_project({}, "<ItemGroup>" + items + "</ItemGroup>");
  for (const auto& [name, condition] : k_reading_classes) {
    files["Tests/Classes.cs"] += make_xunit_class(name, condition);
  }
  return files;
}

} // namespace

TEST_CASE(
    "a class depends on the resource keys and file patterns that it used, unless it may have read more") {
  const Sandbox sandbox(make_reading_files());
  sandbox.record_traces();

  // No class uses these keys and names, so only those that count an entire input run.
  sandbox.edit_file("Tests/Texts.resx", R"("Unused"><value>old)", R"("Renamed"><value>new)");
  sandbox.edit_file("Tests/Texts.fr.resx", "bonjour", "salut");
  sandbox.write_file("snapshots/A.C.verified.txt", "");
  sandbox.edit_file("web/appsettings.json", "{", R"({"Size": 1, )");
  sandbox.edit_file("web/App.staticwebassets.runtime.json", "old.css", "new.css");
  sandbox.edit_file("web/App.staticwebassets.endpoints.json", "old.css", "new.css");
  check_selection(sandbox, {"OtherCase", "RawStream", "Recursive", "UnknownConfiguration", "UnknownAssets",
                            "UnknownEndpoints"});

  sandbox.write_file("Tests/Texts.resx", make_resx({{"Hello", "hi"}, {"Bye", "bye"}, {"Later", "later"}}));
  sandbox.edit_file("Tests/Texts.fr.resx", "au revoir", "adieu");
  sandbox.write_file("snapshots/A.B_1.verified.txt", "");
  sandbox.write_file("images/new/logo.png", "");
  check_selection(sandbox,
                  {"PresentKey", "AbsentKey", "SatelliteKey", "OtherCase", "RawStream", "Pattern",
                   "Recursive", "LateRecursion", "LateFilter"},
                  {"PresentKey", "AbsentKey", "SatelliteKey", "Pattern", "LateRecursion", "LateFilter"});
}
