#include "entities/entity_graph.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using analysis::EntityGraph;

namespace {

using EntitySet = std::set<std::string>;

// EF Core ends each title with a space, for which this text has '$'.
constexpr const char* k_description = R"(Model:$
  EntityType: Brand
    Properties:$
      Id (int) Required PK
  EntityType: Item Abstract
    Properties:$
      Price (Money) Required
    Navigations:$
      Brand (Brand) ToPrincipal Brand
    Foreign keys:$
      Item {'BrandId'} -> Brand {'Id'} Required Cascade ToPrincipal: Brand
  EntityType: Book Base: Item
  EntityType: Review
    Foreign keys:$
      Review {'BookId'} -> Book {'Id'} Required Restrict
  EntityType: Order
    Annotations:$
      Relational:TableName: Orders
      Relational:ViewName:$
  EntityType: Order.Destination#Address CLR Type: Address Owned
    Foreign keys:$
      Order.Destination#Address {'OrderId'} -> Order {'Id'} Unique Required Ownership Cascade
  EntityType: OrderSummary Keyless
    Annotations:$
      Relational:TableName: ORDERS
  EntityType: Report Keyless
    Annotations:$
      Relational:ViewName: Reports
Annotations:$
  ProductVersion: 10.0.0)";

EntityGraph read_graph(const std::string& description = k_description) {
  EntityGraph graph;
  graph.add_model(replace_all(description, "$", " "));
  return graph;
}

EntitySet find_changed_entities(const EntityGraph& before, const EntityGraph& after) {
  const StartupResult::Checksums old_checksums = before.compute_checksums();
  EntitySet names;
  for (const auto& [name, checksum] : after.compute_checksums()) {
    if (old_checksums.at(name) != checksum) {
      names.insert(name);
    }
  }
  return names;
}

} // namespace

TEST_CASE("a change of an entity type affects its relatives, its dependents and each view") {
  const EntitySet orders{"Order", "Order.Destination#Address", "OrderSummary", "Report"};
  const auto [name, expected] =
      GENERATE_COPY(table<std::string, EntitySet>({{"Brand", {"Brand", "Item", "Book", "Review", "Report"}},
                                                   {"Book", {"Item", "Book", "Review", "Report"}},
                                                   {"Review", {"Review", "Report"}},
                                                   {"Order.Destination#Address", orders},
                                                   {"OrderSummary", orders},
                                                   {"Report", {"Report"}}}));
  EntityGraph changed = read_graph();
  ++changed.entities.at(name).checksum;
  CHECK(find_changed_entities(read_graph(), changed) == expected);
}

TEST_CASE("the foreign keys and the seed data of an entity type affect its principals") {
  const EntitySet expected{"Brand", "Item", "Book", "Review", "Report"};
  CHECK(find_changed_entities(read_graph(), read_graph(replace_all(k_description, "Restrict", "Cascade"))) ==
        expected);

  EntityGraph seeded = read_graph();
  seeded.entities.at("Review").has_seed_data = true;
  EntityGraph changed = seeded;
  ++changed.entities.at("Review").checksum;
  CHECK(find_changed_entities(seeded, changed) == expected);
}

TEST_CASE("a debug view yields the names of types and tables, and the annotations of the model") {
  const EntityGraph graph = read_graph();
  CHECK(graph.entities.at("Order.Destination#Address").type_names ==
        EntitySet{"Address", "Destination", "Order"});
  CHECK(graph.entities.at("Item").member_type_names == EntitySet{"Item", "Money", "Required"});
  CHECK(graph.entities.at("Item").table_names == EntitySet{"item"});
  CHECK(graph.entities.at("Order").table_names == EntitySet{"orders"});

  const EntityGraph changed = read_graph(k_description + std::string("\n  Relational:DefaultSchema: shop"));
  CHECK(changed.model_checksum != graph.model_checksum);
  CHECK(find_changed_entities(graph, changed).empty());
}

TEST_CASE("an incomplete debug view is rejected") {
  CHECK_THROWS_AS(read_graph(""), Error);
  CHECK_THROWS_AS(read_graph(k_description + std::string("\nDebug view threw an exception.")), Error);
  CHECK_THROWS_AS(read_graph(replace_all(k_description, "-> Book", "-> Missing")), Error);
}
