// Changes to an EF Core model and its migrations, which a canary narrows. The tests have no web host.

#include "checks.hpp"
#include "support/projects.hpp"

#include <fmt/core.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

constexpr const char* k_model_source = "Data/Model.cs";

constexpr const char* k_store_model = R"(using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Migrations;

public class Brand { public int Id { get; set; } public string Name { get; set; } }
public class Item { public int Id { get; set; } public int BrandId { get; set; } }
public class Note { public int Id { get; set; } /* More columns go here. */ }
public class Store : DbContext
{
    // More sets go here.
    protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite("Data Source=:memory:");
    protected override void OnModelCreating(ModelBuilder model)
    {
        model.Entity<Brand>().Property(brand => brand.Name).HasConversion(name => name, name => name + "!");
        model.Entity<Item>().HasOne<Brand>().WithMany().HasForeignKey(item => item.BrandId);
        model.Entity<Note>(note => note.ToTable("Notes"));
        // More mappings go here.
        model.ApplyConfigurationsFromAssembly(typeof(Store).Assembly);
    }
}
public class NoteConfiguration : IEntityTypeConfiguration<Note>
{
    public void Configure(Microsoft.EntityFrameworkCore.Metadata.Builders.EntityTypeBuilder<Note> note) => note.HasKey("Id");
}
[DbContext(typeof(Store)), Migration("20270101000000_Initial")]
public class Initial : Migration
{
    protected override void Up(MigrationBuilder schema)
    {
        schema.CreateTable("Brand", table => new { Id = table.Column<int>(), Name = table.Column<string>() },
            constraints: table => table.PrimaryKey("PK_Brand", row => row.Id));
        schema.CreateTable("Item", table => new { Id = table.Column<int>(), BrandId = table.Column<int>() }, constraints: table =>
        {
            table.PrimaryKey("PK_Item", row => row.Id);
            table.ForeignKey("FK_Item", row => row.BrandId, "Brand", "Id");
        });
        schema.CreateTable("Notes", table => new { Id = table.Column<int>() }, constraints: table => table.PrimaryKey("PK_Notes", row => row.Id));
        schema.InsertData("Brand", ["Id", "Name"], ["INTEGER", "TEXT"], new object[] { 1, "Acme" });
    }
}
)";

// Like many applications, it ignores a schema that cannot be created. The delay makes Schema the canary.
constexpr const char* k_store_helper = R"(using Microsoft.EntityFrameworkCore;
[assembly: CollectionBehavior(MaxParallelThreads = -1)]
static class Data { public static bool Check(Func<Store, bool> condition) {
    using var store = new Store();
    store.Database.OpenConnection();
    try { store.Database.Migrate(); } catch (Exception) { }
    Thread.Sleep(condition == null ? 0 : 4000);
    return condition == null || condition(store); } }
)";

constexpr const char* k_tag_entity = R"(
public class Tag { public int Id { get; set; } public string Text { get; set; } = ""; }
public class TagConfiguration : IEntityTypeConfiguration<Tag>
{
    public void Configure(Microsoft.EntityFrameworkCore.Metadata.Builders.EntityTypeBuilder<Tag> tag) =>
        tag.HasData(new Tag { Id = 1, Text = "sale" });
})";

Files make_store_files() {
  const auto make_class = [](const std::string& name, const std::string& condition) {
    return make_xunit_class(name, "Data.Check(" + condition + ")");
  };
  return {
      {"Shop.slnx", make_solution({"Data/Data.csproj", "Tests/Tests.csproj"})},
      {"Data/Data.csproj", make_project({"Microsoft.EntityFrameworkCore.Sqlite/10.0.15"})},
      {k_model_source, k_store_model},
      {"Tests/Tests.csproj", make_xunit_project({"../Data/Data.csproj"})},
      {"Tests/Tests.cs",
       k_store_helper + make_class("Schema", "null") +
           make_class("Brands", R"(store => store.Set<Brand>().Single().Name == "Acme!")") +
           make_class("Items", "store => store.Add(new Item { BrandId = 1 }).Context.SaveChanges() == 1") +
           make_class("Notes", "store => !store.Set<Note>().Any()") +
           make_class("RawSql", R"(store => store.Database.ExecuteSqlRaw("DELETE FROM Notes") == 0)")}};
}

// Adds a migration with the statements `operations`, and the declarations `types`.
void add_migration(const Sandbox& shop, const std::string& operations, const std::string& types = "") {
  shop.write_file("Data/Next.cs", fmt::format(R"(using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Migrations;
[Microsoft.EntityFrameworkCore.Infrastructure.DbContext(typeof(Store)), Migration("20270102000000_Next")]
public class Next : Migration {{ protected override void Up(MigrationBuilder schema) {{ {} }} }} {})",
                                              operations, types));
}

} // namespace

TEST_CASE("a canary narrows a change of an EF Core model to the classes that use its entity types",
          "[slow]") {
  const Sandbox shop(make_store_files());
  const Names all_classes = shop.record_traces({"--parallel", "3"}).executed;
  REQUIRE(all_classes.size() == 5);

  // A new entity type and a new column.
  shop.edit_file(k_model_source, "/* More columns go here. */", "public string Text { get; set; }");
  shop.edit_file(k_model_source, "// More sets go here.", "public DbSet<Tag> Tags { get; set; } = null!;");
  shop.edit_file(k_model_source, "// More mappings go here.",
                 "model.Entity<Note>().Property(note => note.Text).HasMaxLength(9);");
  add_migration(shop, R"(schema.AddColumn<string>("Text", "Notes", nullable: true);
      schema.CreateTable("Tags", table => new { Id = table.Column<int>(), Text = table.Column<string>() });)",
                k_tag_entity);
  check_selection(shop, {"Schema", "Notes", "RawSql"});

  // The debug view of the model shows neither change. Items refers to the deleted row.
  shop.edit_file(k_model_source, R"(name + "!")", R"(name + "?")");
  add_migration(shop, R"(schema.UpdateData("Brand", ["Id"], ["INTEGER"], [1], ["Id"], ["INTEGER"], [2]);)");
  CHECK_THAT(check_selection(shop, {"Schema", "Brands", "Items", "RawSql"}, {"Brands", "Items"}).output,
             Contains("Items: the entity type Item,"));

  // The canary passes although the migration fails, before it reaches the table that the others use.
  add_migration(shop, R"(schema.AddColumn<int>("Id", "Notes");)");
  shop.edit_file("Data/Next.cs", "20270102", "20260102");
  CHECK_THAT(check_selection(shop, all_classes, {"Brands", "Items", "Notes", "RawSql"}).output,
             Contains("Brands: the EF Core model changed, and the canary Schema now gets an exception"));

  add_migration(shop, R"(schema.Sql("DELETE FROM Brand");)");
  CHECK_THAT(check_selection(shop, all_classes, {"Brands", "Items"}).output,
             Contains("Brands: the EF Core model or its migrations changed in a way that may affect any"));

  // No rule covers this version.
  const Strings filter{"--", "--filter", "Schema|Brands"};
  shop.edit_file("Data/Data.csproj", "10.0.15", "7.0.13");
  shop.commit_all();
  shop.record_traces(concatenate_strings({"--parallel", "2"}, filter));
  shop.edit_file(k_model_source, "// More mappings go here.", R"(model.Entity<Note>().HasIndex("Id");)");
  CHECK_THAT(get_affected_plan(shop, filter).selected_classes.at("Brands"),
             Contains("OnModelCreating") && !Contains("canary"));
}
