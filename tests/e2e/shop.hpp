#pragma once

// A library and its xUnit 2 tests, for the cases whose subject is not a kind of dependency.

#include "checks.hpp"
#include "support/projects.hpp"

namespace td::testing {

constexpr const char* k_shop_source = "src/Shop/Prices.cs";
constexpr const char* k_shop_tests = "tests/Shop.Tests/Tests.cs";

inline const Names k_shop_classes{"Adding", "Limit", "Total"};
// The classes that cover Prices.Add.
inline const Names k_add_classes{"Adding", "Total"};
inline const Names k_extended_shop_classes{"Adding",     "CacheOne", "CacheTwo", "Limit",
                                           "StackTrace", "Stock",    "Total"};

// Returns the solution with k_shop_classes. Recording starts one test host per class, so it has only three.
inline Files make_shop_files() {
  return {
      {"README.md", "A shop.\n"},
      {"Shop.slnx", make_solution({"src/Shop/Shop.csproj", "tests/Shop.Tests/Shop.Tests.csproj"})},
      {"src/Shop/Shop.csproj", make_project()},
      {k_shop_source, R"(namespace Shop;
public static class Prices
{
    public const int Limit = 10;
    static readonly Lazy<int> Rate = new(() => LoadRate());

    public static int Add(int a, int b) => a + b;
    public static int Total(int[] items) => items.Aggregate(0, (sum, item) => Add(sum, item));
    public static int Tax(int amount) => amount * Rate.Value / 100;
    public static int Fail() => throw new InvalidOperationException();
    static int LoadRate() => 20;
}
)"},
      {"tests/Shop.Tests/Shop.Tests.csproj",
       make_xunit_project(
           {"../../src/Shop/Shop.csproj"},
           R"(<ItemGroup><None Update="stock.txt" CopyToOutputDirectory="PreserveNewest" /></ItemGroup>)")},
      {k_shop_tests, "using Shop;\n" + make_xunit_class("Adding", "Prices.Add(1, 2) == 3") +
                         make_xunit_class("Total", "Prices.Total([1, 2]) == 3") +
                         make_xunit_class("Limit", "Prices.Limit == 10")}};
}

// Returns the solution with k_extended_shop_classes. CacheOne and CacheTwo share a static cache.
inline Files make_extended_shop_files() {
  Files files = make_shop_files();
  files["tests/Shop.Tests/stock.txt"] = "7";
  files[k_shop_tests] +=
      make_xunit_class("CacheOne", "Prices.Tax(100) == 20") +
      make_xunit_class("CacheTwo", "Prices.Tax(50) == 10") +
      make_xunit_class("Stock", R"(File.ReadAllText("stock.txt") == "7")") +
      make_xunit_class("StackTrace",
                       R"(Record.Exception(() => Prices.Fail()).ToString().Contains("Prices.cs:line"))");
  return files;
}

} // namespace td::testing
