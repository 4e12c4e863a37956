// Shards, concurrent test hosts and batches of classes.

#include "mutation.hpp"
#include "shop.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("shards run each class once, and their merged map selects as one recording does") {
  const Sandbox shop(make_extended_shop_files());
  std::multiset<std::string> recorded;
  Strings merge_arguments{"map", "merge"};
  for (const std::string index : {"1", "2"}) {
    merge_arguments.push_back((shop.get_outside_directory() / (index + ".db")).string());
    recorded.merge(shop.record_traces({"--shard", index + "/2", "--map", merge_arguments.back()}).executed);
  }
  CHECK(std::ranges::equal(recorded, k_extended_shop_classes));
  REQUIRE(shop.run_td(merge_arguments).exit_code == 0);
  CHECK(shop.record_traces({"--", "--no-build"}).executed.empty());

  shop.edit_file("src/Shop/Prices.cs", "a + b", "b + a");
  const std::string plan_file = (shop.get_outside_directory() / "plan.json").string();
  REQUIRE(shop.run_program("sh", {"-c", R"("$0" affected --base HEAD --format json >"$1")", get_td_program(),
                                  plan_file})
              .exit_code == 0);
  const auto run_shard = [&](const std::string& shard_option, const std::string& map_file) {
    const CommandResult result = shop.run_selected(
        {"--shard", shard_option, "--plan", plan_file, "--map", map_file, "--", "--no-build"});
    INFO(result);
    CHECK(result.exit_code == 0);
    return result.executed;
  };
  const Names first = run_shard("1/2", ".td/map.db");
  const Names second = run_shard("2/2", ".td/map.db");
  REQUIRE(std::set{first, second} == std::set{Names{"Adding"}, Names{"Total"}});

  // A job without a map runs more classes, but only those of its shard.
  const Names without_map = run_shard("2/2", "missing.db");
  CHECK(without_map.contains(*second.begin()));
  CHECK_FALSE(without_map.contains(*first.begin()));
}

TEST_CASE("classes are recorded in parallel, except those of one collection and those that share a file or a "
          "port") {
  const bool uses_platform = GENERATE(false, true);
  Files files = make_mutation_files();
  if (uses_platform) {
    files["global.json"] = R"({"test": {"runner": "Microsoft.Testing.Platform"}})";
    files["tests/Tests/Tests.csproj"] = make_test_project(
        {"xunit.v3/4.0.3"},
        R"(<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup><ItemGroup><Using Include="Xunit" /></ItemGroup>)");
  }
  // td would retry a failed class, so a conflict creates a separate marker instead of failing. The tracer
  // ignores paths below /proc.
  files["tests/Tests/Common.cs"] = R"(static class Shared {
      static readonly string Untraced = "/proc/self/root" + AppContext.BaseDirectory;
      public static bool Use(Func<IDisposable> open) {
          try { using var resource = open(); Thread.Sleep(400); }
          catch (Exception) { Ran.That("Conflict", () => true); }
          return true; }
      public static IDisposable OpenUntraced() => File.Open(Untraced + "lock", FileMode.OpenOrCreate, FileAccess.Write, FileShare.None);
      public static IDisposable OpenFile() => File.Open("file", FileMode.OpenOrCreate, FileAccess.Write, FileShare.None);
      public static IDisposable OpenSocket() {
          var socket = new System.Net.Sockets.Socket(System.Net.Sockets.AddressFamily.Unix, System.Net.Sockets.SocketType.Stream, 0);
          socket.Bind(new System.Net.Sockets.UnixDomainSocketEndPoint("\0" + Path.GetFileName(Path.GetFullPath("../../../../../.."))));
          return socket; }
      public static bool WaitForPeer(string own, string peer) {
          File.WriteAllText(Untraced + own, "");
          return SpinWait.SpinUntil(() => { Thread.Sleep(10); return File.Exists(Untraced + peer); }, 120_000) || Use(() => throw new TimeoutException()); } })";
  const std::string use =
      uses_platform ? " && Shared.Use(Shared.OpenSocket)" : " && Shared.Use(Shared.OpenFile)";
  files["tests/Tests/Classes.cs"] =
      make_xunit_class("A", R"(Shared.WaitForPeer("A", "B"))" + use) +
      make_xunit_class("B", R"(Shared.WaitForPeer("B", "A"))" + use) + "[Collection(\"one\")] " +
      make_xunit_class("C", "Shared.Use(Shared.OpenUntraced)") + "[Collection(\"one\")] " +
      make_xunit_class("D", "Shared.Use(Shared.OpenUntraced)");
  Sandbox sandbox(files);
  sandbox.set_processor_count(3);
  CHECK(sandbox.record_traces().executed == Names{"A", "B", "C", "D"});
}

TEST_CASE("classes with a slow startup are recorded in batches, and each batch is selected together",
          "[extended]") {
  Files files = make_mutation_files();
  files["tests/Tests/Common.cs"] = R"(class Container { public Container() => Thread.Sleep(2200); }
                                      [CollectionDefinition("all")] public class All : ICollectionFixture<Container> { })";
  for (const std::string name : {"A", "B", "C", "D", "E", "F", "G", "H"}) {
    files["src/Lib/" + name + ".cs"] = "public class Code" + name + " { public static int One() => 1; }";
    files["tests/Tests/" + name + ".cs"] =
        "[Collection(\"all\")] " + make_xunit_class(name, "Code" + name + ".One() > 0");
  }
  const Sandbox sandbox(files);
  CHECK_THAT(sandbox.record_traces({"--start-up-budget", "1s"}).output, Contains("classes share test hosts"));
  sandbox.edit_file("src/Lib/H.cs", "=> 1", "=> 2");
  const CommandResult result = sandbox.run_selected();
  INFO(result);
  CHECK(result.exit_code == 0);
  CHECK(result.executed.contains("H"));
  CHECK(result.executed.contains("G"));
  CHECK_FALSE(result.executed.contains("A"));
}

TEST_CASE("hosts map precompiled images of packages, while tests see the original assemblies", "[extended]") {
  Files files = make_mutation_files();
  files["tests/Tests/Tests.csproj"] =
      make_xunit_project({"../../src/Lib/Lib.csproj", "MediatR.Contracts/2.0.1"});
  files["tests/Tests/Common.cs"] = make_xunit_class("Loads", R"({
      var location = MediatR.Unit.Value.GetType().Assembly.Location;
      if (File.ReadAllText("/proc/self/maps").Contains("/precompiled/")) Ran.That("Precompiled", () => true);
      using var reader = new System.Reflection.PortableExecutable.PEReader(File.OpenRead(location));
      return location.StartsWith(AppContext.BaseDirectory) && reader.PEHeaders.CorHeader.ManagedNativeHeaderDirectory.Size == 0; })");
  const Sandbox sandbox(files);
  const fs::path cache = sandbox.get_outside_directory() / "cache";
  const auto record = [&](const Strings& arguments) {
    return sandbox.run_td(arguments, {{"XDG_CACHE_HOME", cache.string()}});
  };
  check_tests(record({"record"}), {"Loads"});
  // Stands for the hosts of earlier recordings.
  for (const fs::path& file : fs::recursive_directory_iterator(cache)) {
    if (file.extension() == ".loads" && file.parent_path().filename() == "MediatR.Contracts") {
      fs::resize_file(file, 100);
    }
  }
  check_tests(record({"record", "--full", "-v", "--", "--no-build"}), {"Loads"});
  check_tests(record({"record", "--full", "--", "--no-build"}), {"Loads", "Precompiled"});
  // The trace does not depend on the cache.
  fs::remove_all(cache / "td/precompiled");
  check_tests(record({"record", "--", "--no-build"}), {});
}
