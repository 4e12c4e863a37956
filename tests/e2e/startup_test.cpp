// Changes to the services, routes and views of an ASP.NET Core application, which a canary narrows.

#include "checks.hpp"
#include "support/projects.hpp"
#include "unknown_version.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_startup_source = "App/Program.cs";

constexpr const char* k_startup_program = R"(using FluentValidation;
using MediatR;
using Microsoft.AspNetCore.Mvc;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.Services.AddControllersWithViews();
builder.Services.AddRazorPages();
builder.Services.AddMediatR(options => options.RegisterServicesFromAssemblyContaining<Program>());
builder.Services.AddValidatorsFromAssemblyContaining<Program>();
builder.Services.AddAutoMapper(typeof(Program));
builder.Services.Scan(scan => scan.FromAssemblyOf<Program>().AddClasses(types => types.AssignableTo<IRule>()).As<IRule>());
builder.Services.AddScoped<IPrices, Prices>().AddScoped<Quote>().AddScoped<Greeter>().AddScoped<Unused>();
builder.Services.AddScoped<Counter>();
// More services go here.
var app = builder.Build();
app.MapControllerRoute("default", "mvc/{controller}/{action}");
app.MapRazorPages();
app.MapGet("/ping", () => "pong");
app.MapGet("/rules", (IEnumerable<IRule> rules) => rules.Count());
app.MapGet("/answer", (ISender sender) => sender.Send(new Question()));
app.MapGet("/greeting", (Greeter greeter) => greeter.Greet());
app.MapGet("/same", (Counter first, Counter second) => first == second);
app.MapGroup("/items").MapGet("/{id}", (string id) => "item " + id);
// More routes go here.
app.Run();

public partial class Program { }
public interface IRule { }
public interface IPrices { int Get(); }
public interface ITitle { }
public class Prices : IPrices { public int Get() => 5; }
public class Quote(IPrices prices) { public int Total() => prices.Get(); }
public class Greeter(ITitle title = null) { public string Greet() => title == null ? "hi" : "dear"; }
public class Counter { }
public class AboutController : ControllerBase { public int Team() => 1; }
public class HomeController : Controller { public IActionResult Team() => View(); }
public class Unused(Counter counter) { public object Value => counter; }
public record Question : IRequest<int>;
public class QuestionHandler : IRequestHandler<Question, int>
{
    public Task<int> Handle(Question request, CancellationToken token) => Task.FromResult(42);
}
public class ShopController(IServiceProvider services) : Controller
{
    [HttpGet("/price")] public int Price() => services.GetRequiredService<Quote>().Total();
    [HttpGet("/link")] public string Link() => Url.Action("Get", "Help");
    [HttpGet("/team-link")] public string TeamLink() => Url.Action("Team", "About");
    // More actions go here.
}
public class HelpController : ControllerBase { [HttpGet("/help")] public int Get() => 1; }
)";

// The delay makes Ping the cheapest class, and so the canary.
constexpr const char* k_startup_site =
    R"([assembly: CollectionBehavior(MaxParallelThreads = -1)]
static class Site { public static string Get(string path) => Task.Run(async () => {
    await using var site = new Microsoft.AspNetCore.Mvc.Testing.WebApplicationFactory<Program>();
    await Task.Delay(path == "/ping" ? 0 : 4000);
    return await (await site.CreateClient().GetAsync(path)).Content.ReadAsStringAsync(); }).Result; })";

constexpr const char* k_harmless_types = R"(using FluentValidation;
using MediatR;
using Microsoft.AspNetCore.Mvc;

public class Stock(Counter counter) { public object Value => counter; }
public record StockQuery(string Name) : IRequest<string>;
public class StockValidator : AbstractValidator<StockQuery> { }
public class StockHandler : IRequestHandler<StockQuery, string>
{
    public async Task<string> Handle(StockQuery request, CancellationToken token) => await Task.FromResult("");
}
public class StockController : ControllerBase { [HttpGet("/stock")] public int Get() => 1; }
public static class Orders
{
    public static IServiceCollection AddOrders(this IServiceCollection services) => services.AddScoped(_ => new Stock(null));
    public static void MapOrders(this IEndpointRouteBuilder app)
    {
        var group = app.MapGroup("/orders").WithTags("Orders");
        group.MapGet("/{id}", (string id) => id).WithName("Order");
    }
})";

constexpr const char* k_breaking_types = R"(using MediatR;
using Microsoft.AspNetCore.Mvc;

public class Rule : IRule { }
public class Title : ITitle { }
public class Doubled(IPrices inner) : IPrices { public int Get() => 2 * inner.Get(); }
public class NewController : ControllerBase { [HttpGet("/new")] public int Get() => 1; })";

std::string make_request_class(const std::string& name, const std::string& path,
                               const std::string& response) {
  return make_xunit_class(name, "Site.Get(\"" + path + "\") == \"" + response + "\"");
}

Files make_startup_files() {
  return {{"Shop.slnx", make_solution({"App/App.csproj", "Tests/Tests.csproj"})},
          {"App/App.csproj",
           make_project({"MediatR/12.5.0", "FluentValidation.DependencyInjectionExtensions/12.2.0",
                         "Scrutor/7.0.0", "AutoMapper/14.0.0"},
                        "", "Microsoft.NET.Sdk.Web")},
          {k_startup_source, k_startup_program},
          {"App/Views/Shared/Team.cshtml", "shared"},
          {"App/Pages/Terms.cshtml", "@page\nterms"},
          {"Tests/Tests.csproj",
           make_xunit_project({"Microsoft.AspNetCore.Mvc.Testing/11.0.0", "../App/App.csproj"})},
          {"Tests/Tests.cs",
           k_startup_site + make_request_class("Ping", "/ping", "pong") +
               make_request_class("Price", "/price", "5") + make_request_class("Rules", "/rules", "0") +
               make_request_class("Answer", "/answer", "42") +
               make_request_class("Greeting", "/greeting", "hi") +
               make_request_class("Same", "/same", "true") +
               make_request_class("Item", "/ITEMS/first", "item first") +
               make_request_class("Missing", "/new", "") + make_request_class("Link", "/link", "/help") +
               make_request_class("TeamLink", "/team-link", "/mvc/About/Team") +
               make_request_class("View", "/mvc/home/team", "shared") +
               make_request_class("Page", "/terms", "terms")}};
}

void add_services(const Sandbox& shop, const std::string& statements) {
  shop.edit_file(k_startup_source, "// More services go here.", statements);
}

void add_routes(const Sandbox& shop, const std::string& statements) {
  shop.edit_file(k_startup_source, "// More routes go here.", statements);
}

void check_harmless_changes(const Sandbox& shop) {
  shop.write_file("App/New.cs", k_harmless_types); // It has the first extension methods.
  shop.write_file("App/Views/Stock/Team.cshtml", "stock");
  shop.write_file("App/Pages/Help/Terms.cshtml", "@page\nhelp");
  add_services(shop, "builder.Services.AddScoped<Stock>(); builder.Services.AddOrders();");
  add_routes(shop, R"(app.MapPost("/stock/{name}", (string name, Stock stock) => name); app.MapOrders();)");
  shop.edit_file(k_startup_source, "// More actions go here.", R"([HttpGet("/tax")] public int Tax() => 1;)");
  shop.edit_file(k_startup_source, "Unused(Counter counter)", "Unused(Counter counter, Stock stock)");
  CHECK_THAT(get_affected_plan(shop).selected_classes.at("Price"), Contains("unless a canary"));
  check_selection(shop, {"Ping"}, {}, {"--", "--no-build"});
}

// The reasons attribute each class to its own edit.
void check_breaking_changes(const Sandbox& shop) {
  shop.write_file("App/New.cs", k_breaking_types);
  add_services(
      shop, "builder.Services.Decorate<IPrices, Doubled>(); builder.Services.AddSingleton<ITitle, Title>();");
  shop.edit_file(k_startup_source, "AddScoped<Counter>", "AddTransient<Counter>");
  add_routes(shop, R"(app.MapGet("/items/first", () => "shadow");)");
  shop.edit_file(k_startup_source, R"([HttpGet("/help")])", R"([HttpGet("/manual")])");
  shop.edit_file(k_startup_source, "public int Team()", R"([Route("/team")] public int Team())");
  shop.write_file("App/Views/Home/Team.cshtml", "shadow");
  shop.write_file("App/Pages/Legal.cshtml", "@page \"/terms\"\nlegal");
  const Names broken{"TeamLink", "View",     "Page", "Link", "Price",
                     "Rules",    "Greeting", "Same", "Item", "Missing"};
  Names executed = broken;
  executed.insert("Ping");
  CHECK_THAT(check_selection(shop, executed, broken).output,
             Contains("Price: the registration of IPrices changed") &&
                 Contains("Rules: the registration of IRule changed") &&
                 Contains("Greeting: the registration of ITitle changed") &&
                 Contains("Same: the registration of Counter changed") &&
                 Contains("Item: the endpoints changed") && Contains("Missing: the endpoints changed") &&
                 Contains("Link: it generates a link to the controller help") &&
                 Contains("TeamLink: it generates a link to the controller about") &&
                 Contains("Page: the endpoints changed") && Contains("View: a Razor view was added"));
}

// Returns the reason for which `td affected` selects View after the edits, and reverts them.
std::string get_view_reason(const Sandbox& shop, const Strings& arguments = {}) {
  std::string reason = get_affected_plan(shop, arguments).selected_classes.at("View");
  shop.revert_changes();
  return reason;
}

} // namespace

TEST_CASE("a canary narrows a change of services and routes to the classes that use them", "[slow]") {
  const Sandbox shop(make_startup_files());
  const Names all_classes = shop.record_traces({"--parallel", "3"}).executed;
  REQUIRE(all_classes.size() == 12);
  check_harmless_changes(shop);
  check_breaking_changes(shop);

  // The container's validation fails, although no class requests the service.
  shop.write_file("App/New.cs", "public class Needy(ITitle title) { }");
  add_services(shop, "builder.Services.AddScoped<Needy>();");
  CHECK_THAT(check_selection(shop, all_classes, all_classes).output,
             Contains("the canary Ping did not pass"));

  add_routes(shop, "app.UseStatusCodePages();");
  CHECK_THAT(get_view_reason(shop), Contains("Main") && !Contains("canary"));
  shop.write_file("App/New.cs", "public class Maps : AutoMapper.Profile { }");
  CHECK_THAT(get_view_reason(shop), Contains("list of types") && !Contains("canary"));

  // No rule covers this version of the view engine.
  const Strings filter{"--", "--filter", "Ping|View"};
  const std::string razor = "Microsoft.AspNetCore.Mvc.Razor.dll";
  shop.write_file("lib/" + razor, make_unknown_version(razor));
  shop.edit_file("Tests/Tests.csproj", "</Project>",
                 "<ItemGroup><Reference Include=\"../lib/" + razor + "\" /></ItemGroup></Project>");
  shop.commit_all();
  shop.record_traces(concatenate_strings({"--parallel", "2"}, filter));
  shop.write_file("App/Views/Stock/Team.cshtml", "stock");
  CHECK_THAT(get_view_reason(shop, filter), Contains("list of types") && !Contains("canary"));

  // No rule covers this version of a scanner.

  shop.edit_file("App/App.csproj", "Version=\"12.2.0\"", "Version=\"10.3.3\"");
  shop.commit_all();
  shop.record_traces(concatenate_strings({"--parallel", "2"}, filter));
  shop.write_file("App/New.cs", "public class Plain { }");
  CHECK_THAT(get_view_reason(shop, filter), Contains("list of types") && !Contains("canary"));
}
