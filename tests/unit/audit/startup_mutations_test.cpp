#include "td/audit/mutations.hpp"
#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace td;
using namespace td::audit;

namespace {

using Texts = std::vector<std::string>;

// Runs `assembly`, which is a variant of Startup.dll, and returns the lines that it prints.
Texts run_startup(const std::string& assembly) {
  const TemporaryDirectory directory;
  write_file(directory.get_path() / "Startup.dll", assembly);
  fs::copy(TD_BINARY_DIR "/tests/StartupApi.dll", directory.get_path());
  write_file(directory.get_path() / "Startup.runtimeconfig.json",
             R"({"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}})");
  const platform::ProcessResult result = platform::run_process(
      {.program = "dotnet", .arguments = {"Startup.dll"}, .directory = directory.get_path()});
  INFO(result.output);
  REQUIRE(result.exit.is_success());
  return split(result.output, '\n');
}

// Returns the effect of each mutation of `kind` on the output of Startup.dll: "OLD" for a removed line, and
// "OLD -> NEW" for a changed one.
Texts list_effects(const std::string& kind) {
  const std::string assembly = read_file(TD_BINARY_DIR "/tests/Startup.dll");
  const Texts original = run_startup(assembly);
  MutationsByKind mutations = find_startup_mutations(assembly);
  Texts effects;
  for (const Mutation& mutation : mutations[kind]) {
    CAPTURE(mutation.location);
    const Texts mutated = run_startup(mutation.apply_to(assembly));
    const auto [old_line, new_line] = std::ranges::mismatch(original, mutated);
    REQUIRE(old_line != original.end());
    const bool is_removed = mutated.size() < original.size();
    CHECK(Texts(old_line + 1, original.end()) == Texts(new_line + (is_removed ? 0 : 1), mutated.end()));
    effects.push_back(is_removed ? *old_line : *old_line + " -> " + *new_line);
  }
  return effects;
}

Texts mutate_startup_source(const std::string& kind, const std::string& source) {
  MutationsByKind mutations = find_startup_source_mutations(source);
  Texts texts;
  for (const Mutation& mutation : mutations[kind]) {
    texts.push_back(mutation.apply_to(source));
  }
  return texts;
}

} // namespace

TEST_CASE("a registration is removed from the IL unless its result is another builder that is used") {
  CHECK(list_effects("registration") == Texts{"AddScoped", "TryAddSingleton"});
}

TEST_CASE("a route mutation changes one verb, changes a literal segment, or duplicates a template") {
  CHECK_THAT(list_effects("route"),
             Catch::UnorderedEquals(
                 Texts{"MapGet /items/{id} -> MapPost /items/{id}",
                       "MapGet /items/{id} -> MapGet /itemq/{id}", "MapGet /{page} -> MapPost /{page}",
                       "MapGet /{page} -> MapGet /items/{id}", "MapPost /{form} -> MapGet /{form}",
                       "Cart HttpGetAttribute cart -> Cart HttpPutAttribute cart",
                       "Cart HttpGetAttribute cart -> Cart HttpGetAttribute carq",
                       "Item HttpGetAttribute {id} -> Item HttpPutAttribute {id}",
                       "Item HttpGetAttribute {id} -> Item HttpGetAttribute cart",
                       "Stock HttpPutAttribute {sku} -> Stock HttpGetAttribute {sku}"}));
}

TEST_CASE("a mapping mutation removes one call or changes its argument, outside the model of a migration") {
  CHECK(list_effects("mapping") == Texts{"ToTable Shops", "ToTable Shops -> ToTable Shopq", "IsRequired True",
                                         "IsRequired True -> IsRequired False", "HasMaxLength 500",
                                         "HasMaxLength 500 -> HasMaxLength 1", "HasKey"});
}

TEST_CASE("a lifetime mutation replaces the method, unless it registers an instance") {
  CHECK(mutate_startup_source("lifetime", "s.AddScoped<A, B>();") ==
        Texts{"s.AddSingleton<A, B>();", "s.AddTransient<A, B>();"});
  CHECK(mutate_startup_source("lifetime", "s.TryAddSingleton(p => new A());") ==
        Texts{"s.TryAddScoped(p => new A());", "s.TryAddTransient(p => new A());"});
  for (const char* source : {"s.AddSingleton<A>(new B());", "// s.AddScoped<A>();", "s.AddScopedCache();",
                             "void AddScoped() { }", "s.AddScoped<A", "s.AddScoped("}) {
    CAPTURE(source);
    CHECK(mutate_startup_source("lifetime", source).empty());
  }
}

TEST_CASE("an overriding registration is chained to the original one") {
  CHECK(mutate_startup_source("registration", "s.AddScoped<I<A, B>, C>(p =>\n new C(f()));") ==
        Texts{"s.AddScoped<I<A, B>, C>(p =>\n new C(f()))"
              ".AddScoped<I<A, B>>(_ => throw new global::System.NotSupportedException());"});
  CHECK(mutate_startup_source("registration", "s.TryAddScoped<A>();\ns.AddScoped(typeof(A<>));").empty());
}

TEST_CASE("a second endpoint with the same template is inserted before a statement") {
  CHECK(mutate_startup_source("route", "  app.MapPut(\"/a/{id}\",\n F);") ==
        Texts{"  app.MapPut(\"/a/{id}\", () => 0); app.MapPut(\"/a/{id}\",\n F);"});
  for (const char* source : {"var a = app.MapGet(\"/\", F);", "void M() =>\n app.MapGet(\"/\", F);",
                             "app\n .MapGet(\"/\", F);", "app.MapGet(path, F);"}) {
    CAPTURE(source);
    CHECK(mutate_startup_source("route", source).empty());
  }
}

TEST_CASE("a configuration mutation changes, deletes or renames one key") {
  const std::string text = "\xEF\xBB\xBF{\"B\": {\"On\": true}, // Comment\n \"A\": [5, \"x\"],}";
  Texts results;
  for (const Mutation& mutation : find_configuration_mutations(text)) {
    results.push_back(mutation.location + " " + replace_all(mutation.apply_to(text), "\"", ""));
  }
  CHECK(results == Texts{"B:On changes {B:{On:false},A:[5,x]}", "B:On is deleted {B:{},A:[5,x]}",
                         "B:On is renamed {B:{Onq:true},A:[5,x]}", "B is deleted {A:[5,x]}",
                         "B is renamed {A:[5,x],Bq:{On:true}}", "A:0 changes {B:{On:true},A:[0,x]}",
                         "A:0 is deleted {B:{On:true},A:[x]}", "A:1 changes {B:{On:true},A:[5,xq]}",
                         "A:1 is deleted {B:{On:true},A:[5]}", "A is deleted {B:{On:true}}",
                         "A is renamed {B:{On:true},Aq:[5,x]}"});
  CHECK(find_configuration_mutations("{\"A\": ").empty());
  CHECK(find_configuration_mutations(std::string(1000, '[')).empty());
}
