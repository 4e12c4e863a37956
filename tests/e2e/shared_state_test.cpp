// State that one class leaves for another: in the process, in a file or on a server.

#include "mutation.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// A class that writes state and restores it, a later class that reads it, and an edit of `library_source`.
struct Pollution {
  std::string name;
  std::string library_source;
  std::string writer_statement;
  std::string reader_condition;
  std::string old_text;
  std::string new_text;
};

// clang-format off
const std::vector<Pollution> k_pollutions{
  {"Field", "public static int X; public static void F() { X = 1; X = 0; }", "A.F();", "A.X == 0", " X = 0;", ""},
  {"Property", "public static int X { get; set; } public static void F() { X = 1; X = 0; }", "A.F();", "A.X == 0", "X = 0", "X = 2"},
  {"NewStore", "public static int X; public static void F() { /**/ }", "A.F();", "A.X == 0", "/**/", "X = 1;"},
  {"Collection", "public static readonly List<int> X = []; public static void F() { var x = X; x.Add(1); x.Clear(); }", "A.F();", "A.X.Count == 0", " x.Clear();", ""},
  {"Singleton", "public static A One { get; } = new(); public int X; void Set(int x) => X = x; public static void F() { One.Set(1); One.Set(0); }",
   "A.F();", "A.One.X == 0", " One.Set(0);", ""},
  {"Scope", "public static int X; class Scope : IDisposable { public Scope() => X = 1; public void Dispose() => X = 0; } public static void F() { using var scope = new Scope(); }",
   "A.F();", "A.X == 0", "using var", "var"},
  {"StoredValue", "public static int X; static int Default() => 0; public static void F() { X = 1; X = Default(); }", "A.F();", "A.X == 0", "=> 0", "=> 2"},
  {"Variable", R"(public static void F() { Environment.SetEnvironmentVariable("LEFT", "1"); Environment.SetEnvironmentVariable("LEFT", null); })",
   "A.F();", R"(Environment.GetEnvironmentVariable("LEFT") == null)", "null)", "\"2\")"},
};
const Pollution k_switch{"Switch", R"(public static void F() { AppContext.SetSwitch("Left", true); AppContext.SetSwitch("Left", false); })",
   "A.F();", R"(!AppContext.TryGetSwitch("Left", out var on) || !on)", "false", "true"};
const Pollution k_cache{"Cache", "static readonly Dictionary<int, int> X = []; public static int Get(int x) => X.TryGetValue(x, out var y) ? y : X[x] = x;\n"
   "public static void F() { Get(1); }", "A.F();", "A.Get(2) == 2", "Get(1)", "Get(3)"};
// clang-format on

constexpr const char* k_ordering = R"(using Xunit.Abstractions;
[assembly: CollectionBehavior(DisableTestParallelization = true), TestCollectionOrderer("WritersFirst", "Tests")]
public class WritersFirst : ITestCollectionOrderer {
  public IEnumerable<ITestCollection> OrderTestCollections(IEnumerable<ITestCollection> all) => all.OrderBy(one => !one.DisplayName.EndsWith("Writer"));
})";

void add_pollution(Files& files, const Pollution& pollution) {
  files["src/Lib/" + pollution.name + ".cs"] =
      fmt::format("namespace For{} {{ public class A {{ {} }} }}", pollution.name, pollution.library_source);
  files["tests/Tests/" + pollution.name + ".cs"] =
      fmt::format("using For{};\n", pollution.name) +
      make_xunit_class(pollution.name + "Writer", "{ " + pollution.writer_statement + " return true; }") +
      make_xunit_class(pollution.name + "Reader", pollution.reader_condition);
}

// A server that stores one byte. A client sends 0 to read it, or another value to set it.
constexpr const char* k_server =
    R"(var listener = new System.Net.Sockets.Socket(System.Net.Sockets.AddressFamily.Unix, System.Net.Sockets.SocketType.Stream, 0);
File.Delete(args[0]);
listener.Bind(new System.Net.Sockets.UnixDomainSocketEndPoint(args[0]));
listener.Listen();
File.WriteAllText(args[0] + ".ready", "");
for (byte stored = 0; ;) {
  using var client = new System.Net.Sockets.NetworkStream(listener.Accept(), true);
  stored = client.ReadByte() is > 0 and var value ? (byte)value : stored;
  client.WriteByte((byte)(stored + 0));
})";

constexpr const char* k_stores = R"(using System.Net.Sockets;
public static class Database {
  static int Send(byte value) {
    var socket = new Socket(AddressFamily.Unix, SocketType.Stream, 0);
    socket.Connect(new UnixDomainSocketEndPoint(Path.GetFullPath(AppContext.BaseDirectory + "../../../../../../socket")));
    using var stream = new NetworkStream(socket, true);
    stream.WriteByte(value);
    return stream.ReadByte();
  }
  static void Seed() => Send(5);
  public static int Read() { if (Send(0) == 0) Seed(); return Send(0); }
}
public static class Cache {
  static string File => Path.GetFullPath(AppContext.BaseDirectory + "../../../../../../cache.txt");
  static void Seed() => System.IO.File.WriteAllText(File, "tea");
  public static string Read() { if (!System.IO.File.Exists(File)) Seed(); return System.IO.File.ReadAllText(File); }
}
public static class Only { public static int One() => 1; public static int Two() => 2; })";

} // namespace

TEST_CASE("an edit that changes process-wide state selects the classes that read it", "[slow]") {
  Files files = make_mutation_files();
  files["tests/Tests/Ordering.cs"] = k_ordering;
  Names executed{"CacheWriter"};
  Names failed;
  for (const Pollution& pollution : k_pollutions) {
    add_pollution(files, pollution);
    executed.insert({pollution.name + "Writer", pollution.name + "Reader"});
    failed.insert(pollution.name + "Reader");
  }
  add_pollution(files, k_switch);
  add_pollution(files, k_cache);
  files["src/Lib/Late.cs"] = "public static class Late { public static int X; }";
  files["tests/Tests/Late.cs"] = make_xunit_class("LateReader", "Late.X == 0");
  const Sandbox sandbox(files);
  sandbox.record_traces();
  for (const Pollution& pollution : k_pollutions) {
    sandbox.edit_file("src/Lib/" + pollution.name + ".cs", pollution.old_text, pollution.new_text);
  }
  sandbox.edit_file("src/Lib/Cache.cs", k_cache.old_text, k_cache.new_text);
  sandbox.write_file("tests/Tests/New.cs", make_xunit_class("LateWriter", "(Late.X = 1) == 1"));
  executed.insert({"LateReader", "LateWriter"});
  failed.insert("LateReader");
  CHECK_THAT(check_selection(sandbox, executed, failed).output,
             Contains("it reads A.X, which changed code in FieldWriter may modify"));

  sandbox.edit_file("src/Lib/Switch.cs", k_switch.old_text, k_switch.new_text);
  check_failures(sandbox.run_selected(), {"SwitchReader"});
}

TEST_CASE("one-time initialization and a first-party server are dependencies of every class that uses them",
          "[slow]") {
  Files files = make_mutation_files();
  files["All.slnx"] =
      make_solution({"src/Lib/Lib.csproj", "src/Server/Server.csproj", "tests/Tests/Tests.csproj"});
  files["src/Server/Server.csproj"] =
      make_project({}, "<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>");
  files["src/Server/Program.cs"] = k_server;
  files["src/Lib/Stores.cs"] = k_stores;
  files["tests/Tests/Users.cs"] = make_xunit_class("DatabaseOne", "Database.Read() == 5 && Only.One() > 0") +
                                  make_xunit_class("DatabaseTwo", "Database.Read() == 5 && Only.Two() > 0") +
                                  make_xunit_class("CacheOne", R"(Cache.Read() == "tea")") +
                                  make_xunit_class("CacheTwo", R"(Cache.Read() == "tea")");
  const Sandbox sandbox(files);
  std::optional<platform::Child> server;
  const auto build_server = [&] {
    REQUIRE(sandbox.run_program("dotnet", {"build", "src/Server", "-o", "../server"}).exit_code == 0);
  };
  const auto reset_machine = [&] {
    server.reset();
    fs::remove(sandbox.get_outside_directory() / "socket.ready");
    fs::remove(sandbox.get_outside_directory() / "cache.txt");
    server.emplace(sandbox.make_command(
        "dotnet", {"../server/Server.dll", (sandbox.get_outside_directory() / "socket").string()}));
    while (!fs::exists(sandbox.get_outside_directory() / "socket.ready")) {
      REQUIRE_FALSE(server->wait_for(Seconds(0.05)));
    }
  };
  const auto check_on_clean_machine = [&](const Names& executed, const Names& failed) {
    reset_machine();
    check_selection(sandbox, executed, failed);
  };
  const auto check_edit = [&](const Names& classes) {
    reset_machine();
    check_plan(sandbox, classes);
    sandbox.revert_changes();
  };
  build_server();
  reset_machine();
  sandbox.record_traces();

  // The class that is recorded second must not inherit the dependencies of the tests of the first.
  sandbox.edit_file("src/Lib/Stores.cs", "One() => 1", "One() => 3");
  check_edit({"DatabaseOne"});
  sandbox.edit_file("src/Lib/Stores.cs", "Two() => 2", "Two() => 3");
  check_edit({"DatabaseTwo"});

  const Names database_users{"DatabaseOne", "DatabaseTwo"};
  const Names all_users{"CacheOne", "CacheTwo", "DatabaseOne", "DatabaseTwo"};
  sandbox.edit_file("src/Lib/Stores.cs", "Send(5)", "Send(6)");
  sandbox.edit_file("src/Lib/Stores.cs", "\"tea\"", "\"rum\"");
  check_on_clean_machine(all_users, all_users);

  sandbox.write_file("compose.yml", "");
  check_edit(database_users);

  sandbox.edit_file("src/Server/Program.cs", "stored + 0", "stored + 1");
  build_server();
  check_on_clean_machine(database_users, database_users);
}

TEST_CASE("methods that share a fixture are selected together, and a flaky class always runs") {
  Files files = make_mutation_files();
  files["src/Lib/Cart.cs"] =
      "public class Cart { public List<int> Items = []; public void Use() { Items.Add(1); Items.Clear(); } }";
  files["tests/Tests/Classes.cs"] =
      R"(public class Slow(Cart cart) : IClassFixture<Cart> {
  [Fact] public void Uses() => Ran.That("Uses", () => { Thread.Sleep(1500); cart.Use(); return true; });
  [Fact] public void Counts() => Ran.That("Counts", () => { Thread.Sleep(1500); return cart.Items.Count < 2; });
}
[CollectionDefinition("shared")] public class Shared : ICollectionFixture<Shared.State> { public class State { public int Count; } }
[Collection("shared")] public class FixtureWriter(Shared.State state) { [Fact] public void Run() => Ran.That("FixtureWriter", () => (state.Count = 0) >= 0); }
[Collection("shared")] public class FixtureReader(Shared.State state) { [Fact] public void Run() => Ran.That("FixtureReader", () => state.Count < 2); }
)" + make_xunit_class(
          "Flaky",
          R"({ var file = "/proc/self/root" + AppContext.BaseDirectory + "runs"; File.AppendAllText(file, "x"); return new FileInfo(file).Length != 1; })");
  const Sandbox sandbox(files);
  CHECK_THAT(sandbox.record_traces().output, Contains("Flaky is flaky"));
  // The edit makes the slow class stale, so td considers recording it by method.
  sandbox.edit_file("src/Lib/Cart.cs", "Add(1)", "Add(2)");
  CHECK_THAT(sandbox.record_traces({"--split-above", "1s"}).output, Contains("Flaky is flaky"));
  sandbox.edit_file("src/Lib/Cart.cs", " Items.Clear();", "");
  sandbox.edit_file("tests/Tests/Classes.cs", "Count = 0", "Count = 1");
  check_selection(sandbox, {"Counts", "FixtureReader", "FixtureWriter", "Flaky", "Uses"});
}

TEST_CASE("shards run each class once when test discovery fails", "[extended]") {
  Files files = make_mutation_files();
  files["tests/Tests/Classes.cs"] = R"(public class Rows {
  public static IEnumerable<object[]> Get() => [[1]];
  [Theory, MemberData(nameof(Get))] public void Run(int row) => Ran.That("Rows", () => row == 1);
}
class FailingFactAttribute : FactAttribute {
  public FailingFactAttribute() { var file = AppContext.BaseDirectory + "../../../fail"; if (File.Exists(file)) { File.Delete(file); Environment.Exit(1); } }
}
public class Failing { [FailingFact] public void Run() => Ran.That("Failing", () => true); }
)" + make_xunit_class("One", "true") +
                                    make_xunit_class("Two", "true") + make_xunit_class("Three", "true") +
                                    make_xunit_class("Four", "true");
  const Sandbox sandbox(files);
  const auto run_shard = [&](const std::string& shard, bool fails_discovery) {
    if (fails_discovery) {
      write_file(sandbox.get_root() / "tests/Tests/fail", "");
    }
    const CommandResult result = sandbox.run_selected({"--shard", shard});
    INFO(result);
    CHECK(result.exit_code == 0);
    CHECK((result.output.find("test discovery failed") != std::string::npos) == fails_discovery);
    return result.executed;
  };
  std::multiset<std::string> executed;
  executed.merge(run_shard("1/3", true));
  executed.merge(run_shard("2/3", true));
  executed.merge(run_shard("3/3", false));
  CHECK(executed ==
        std::multiset<std::string>{"Unaffected", "Failing", "Four", "One", "Rows", "Three", "Two"});
}
