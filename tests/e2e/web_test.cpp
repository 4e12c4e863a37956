// An ASP.NET Core application with controllers, Razor, dependency injection by scanning, EF Core and SQLite.

#include "checks.hpp"
#include "support/projects.hpp"

#include <SQLiteCpp/Database.h>
#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;

namespace {

constexpr const char* k_program = R"(using Microsoft.AspNetCore.Mvc;
using Microsoft.EntityFrameworkCore;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddControllers();
builder.Services.AddRazorPages();
builder.Services.AddDbContext<Store>(options => options.UseSqlite($"Data Source={builder.Environment.ContentRootPath}/shop.db;Mode=ReadOnly"));
foreach (var type in typeof(Program).Assembly.GetTypes().Where(type => type.IsClass && type.IsAssignableTo(typeof(IRule))))
    builder.Services.AddSingleton(typeof(IRule), type);
var app = builder.Build();
app.MapControllers();
app.MapStaticAssets();
app.MapRazorPages().WithStaticAssets();
app.MapGet("/rules", (IEnumerable<IRule> rules) => rules.Count());
app.MapGet("/greeting", (IConfiguration settings) => settings["Greeting"]);
app.Run();

public partial class Program { }
public interface IRule { }
public class Item { public int Id { get; set; } public string Name { get; set; } }
public class Store(DbContextOptions<Store> options) : DbContext(options)
{
    public DbSet<Item> Items => Set<Item>();
    protected override void OnModelCreating(ModelBuilder model) => model.ApplyConfigurationsFromAssembly(typeof(Store).Assembly);
}
public class ShopController(Store store) : ControllerBase
{
    [HttpGet("/item")] public async Task<string> First() => (await store.Items.OrderBy(item => item.Id).FirstAsync()).Name;
    [HttpGet("/price")] public int Price() => 5;
}
)";

constexpr const char* k_documented_program = R"(using Microsoft.AspNetCore.Mvc;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddControllers();
builder.Services.AddSwaggerGen(options => {
    var comments = Path.Combine(AppContext.BaseDirectory, "App.xml");
    if (File.Exists(comments)) options.IncludeXmlComments(comments);
});
var app = builder.Build();
app.UseSwagger();
app.MapControllers();
app.Run();

public partial class Program { }
[ApiController] public class ShopController : ControllerBase
{
    /// <summary>In euros.</summary>
    [HttpGet("/price")] public int Price() => 5;
}
public class Notes
{
    /// <summary>Unused.</summary>
    public unsafe void Take(delegate*<int> note) { }
}
)";

constexpr const char* k_site_helper =
    R"(static class Site { public static string Get(string path) => Task.Run(async () => {
    await using var site = new Microsoft.AspNetCore.Mvc.Testing.WebApplicationFactory<Program>();
    return (await (await site.CreateClient().GetAsync(path)).Content.ReadAsStringAsync()).Trim(); }).Result; })";

// These classes observe static web assets other than by a request.
std::string make_asset_classes() {
  const std::string services =
      "new Microsoft.AspNetCore.Mvc.Testing.WebApplicationFactory<Program>().Services";
  return make_xunit_class("Link", R"(!Site.Get("/link").Contains("site.css"))") +
         make_xunit_class("ImportMap", R"(!Site.Get("/scripts").Contains("new.js"))") +
         make_xunit_class(
             "Routes",
             "!((Microsoft.AspNetCore.Routing.EndpointDataSource)" + services +
                 R"(.GetService(typeof(Microsoft.AspNetCore.Routing.EndpointDataSource))).Endpoints.Any(e => 
             e is Microsoft.AspNetCore.Routing.RouteEndpoint { RoutePattern.RawText: "new.js" }))");
}

std::string make_component_page(const std::string& component) {
  return "@page\n@(await Html.RenderComponentAsync<" + component + ">(RenderMode.Static))";
}

std::string make_page_class(const std::string& name, const std::string& path, const std::string& text) {
  return make_xunit_class(name, "Site.Get(\"" + path + "\") == \"" + text + "\"");
}

} // namespace

TEST_CASE("an edit of a web application selects the integration tests that it breaks", "[slow]") {
  const Sandbox shop(
      {{"Shop.slnx", make_solution({"App/App.csproj", "Tests/Tests.csproj"})},
       {"App/App.csproj",
        make_project({"Microsoft.EntityFrameworkCore.Sqlite/11.0.0"}, "", "Microsoft.NET.Sdk.Web")},
       {"App/Program.cs", k_program},
       {"App/appsettings.json", R"({"Greeting": "hello"})"},
       {"App/Pages/About.cshtml", "@page\nabout"},
       {"App/AssetLink.razor", R"(@Assets["site.css"])"},
       {"App/Pages/Link.cshtml", make_component_page("App.AssetLink")},
       {"App/Pages/Scripts.cshtml", make_component_page("Microsoft.AspNetCore.Components.ImportMap")},
       {"App/wwwroot/site.css", "a{}"},
       {"Tests/Tests.csproj",
        make_xunit_project({"Microsoft.AspNetCore.Mvc.Testing/11.0.0", "../App/App.csproj"})},
       {"Tests/Tests.cs",
        k_site_helper + make_page_class("Items", "/item", "tea") + make_page_class("Price", "/price", "5") +
            make_page_class("Rules", "/rules", "0") + make_page_class("Greeting", "/greeting", "hello") +
            make_page_class("About", "/about", "about") + make_page_class("Missing", "/new", "") +
            make_page_class("Style", "/SITE.css", "a{}") + make_page_class("Script", "/new.js", "") +
            make_asset_classes()}});
  const fs::path database = shop.get_root() / "App/shop.db";
  SQLite::Database(database.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("CREATE TABLE Items (Id INTEGER PRIMARY KEY, Name TEXT); INSERT INTO Items VALUES (1, 'tea')");
  shop.commit_all();
  shop.record_traces();

  // The edits are made in a clone, because the web manifests contain the path of the checkout.
  const Sandbox clone = shop.clone_repository("clone");
  const auto check_edit = [&](const Names& failed, bool is_exact) {
    const CommandResult result = clone.run_selected({"-v"});
    INFO(result);
    check_failures(result, failed);
    CHECK((result.executed == failed) == is_exact);
    clone.revert_changes();
  };
  clone.edit_file("App/Program.cs", "Price() => 5", "Price() => new[] { 6 }.Max(price => price)");
  clone.edit_file("App/Pages/About.cshtml", "about", "more");
  check_edit({"About", "Price"}, true);

  clone.write_file("App/More.cs", R"(using Microsoft.AspNetCore.Mvc; using Microsoft.EntityFrameworkCore;
    public class NewController : ControllerBase { [HttpGet("/new")] public int Get() => 1; }
    public class NewRule : IRule { }
    public class Mapping : IEntityTypeConfiguration<Item> {
        public void Configure(Microsoft.EntityFrameworkCore.Metadata.Builders.EntityTypeBuilder<Item> item) => item.ToTable("Goods"); })");
  check_edit({"Items", "Missing", "Rules"}, false);

  SQLite::Database((clone.get_root() / "App/shop.db").string(), SQLite::OPEN_READWRITE)
      .exec("UPDATE Items SET Name = 'rum'");
  check_edit({"Items"}, true);

  clone.edit_file("App/appsettings.json", R"("hello")", R"("bye", "Unread": 1)");
  clone.write_file("App/wwwroot/site.css", "b{}");
  clone.write_file("App/wwwroot/new.js", "1");
  CHECK_THAT(check_selection(clone, {"Greeting", "ImportMap", "Link", "Routes", "Script", "Style"},
                             {"Greeting", "ImportMap", "Routes", "Script", "Style"}, {"-v"})
                 .output,
             Catch::Contains("the configuration key Greeting in App/appsettings.json changed") &&
                 Catch::Contains("the static web asset /site.css changed"));
}

TEST_CASE("XML comments that Swashbuckle loads select only the classes that can read them",
          "[slow][extended]") {
  const std::string version = GENERATE("6.5.0", "10.2.3");
  CAPTURE(version);
  const Sandbox shop(
      {{"Shop.slnx", make_solution({"App/App.csproj", "Tests/Tests.csproj"})},
       {"App/App.csproj",
        make_project({"Swashbuckle.AspNetCore/" + version},
                     "<PropertyGroup><GenerateDocumentationFile>true</GenerateDocumentationFile>"
                     "<AllowUnsafeBlocks>true</AllowUnsafeBlocks></PropertyGroup>",
                     "Microsoft.NET.Sdk.Web")},
       {"App/Program.cs", k_documented_program},
       {"Tests/Tests.csproj",
        make_xunit_project({"Microsoft.AspNetCore.Mvc.Testing/11.0.0", "../App/App.csproj"})},
       {"Tests/Tests.cs",
        k_site_helper + make_page_class("Price", "/price", "5") +
            make_xunit_class("Document", R"(Site.Get("/swagger/v1/swagger.json").Contains("In euros"))") +
            make_xunit_class(
                "Reader",
                R"(Site.Get("/price") == "5" && File.ReadAllText("App.xml").Contains("In euros"))")}});
  shop.record_traces();

  shop.edit_file("App/Program.cs", "In euros", "In pounds");
  check_selection(shop, {"Document", "Reader"}, {"Document", "Reader"});

  // The compiler gives these overloads one documentation ID, so newer versions of Swashbuckle reject the
  // file.
  shop.edit_file(
      "App/Program.cs", "note) { }",
      "note) { }\n/// <summary>Unused too.</summary>\npublic unsafe void Take(delegate*<long> note) { }");
  const Names all_classes{"Document", "Price", "Reader"};
  check_selection(shop, all_classes, version == "6.5.0" ? Names() : all_classes);
}
