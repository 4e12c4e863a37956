// Killed processes, full disks and concurrent use of one map.

#include "shop.hpp"
#include "td/map/map.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <random>
#include <thread>
#include <utility>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// A failed comparison with this prints the unexpected names, unlike a failed check of empty().
const Names k_no_names;

// Returns variables that give td a private temporary directory, and that disable the build servers, which
// outlive td by design.
platform::Environment make_isolated_environment(const Sandbox& sandbox) {
  fs::create_directory(sandbox.get_outside_directory() / "tmp");
  return disable_build_servers({{"TMPDIR", (sandbox.get_outside_directory() / "tmp").string()}});
}

// Returns the processes whose working directory is in `sandbox`, and td's temporary files.
Names find_leaked_resources(const Sandbox& sandbox) {
  Names resources;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::error_code error;
    if (const fs::path directory = fs::read_symlink(entry.path() / "cwd", error);
        !error && get_relative_path(sandbox.get_root(), directory)) {
      resources.insert(entry.path().string());
    }
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(sandbox.get_outside_directory() / "tmp")) {
    if (const std::string name = entry.path().filename().string(); name.starts_with("td-")) {
      resources.insert(name);
    }
  }
  return resources;
}

// Waits up to 30 s until find_leaked_resources returns nothing, and returns its last result.
Names wait_for_cleanup(const Sandbox& sandbox) {
  for (int attempt = 0; attempt < 600 && !find_leaked_resources(sandbox).empty(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return find_leaked_resources(sandbox);
}

// Returns the classes with a trace in the map `file`, or none if it does not exist. Fails the test if the map
// is unreadable.
Names read_recorded_classes(const fs::path& file) {
  Names names;
  try {
    for (const Trace& trace : map::load_map(file).traces) {
      names.insert(trace.class_name);
    }
  } catch (const Error& error) {
    REQUIRE_THAT(error.what(), Contains("no map"));
  }
  names.erase("");
  return names;
}

Names subtract_names(Names names, const Names& others) {
  std::erase_if(names, [&](const std::string& name) { return others.contains(name); });
  return names;
}

// Runs the shell script `script` in a new mount namespace, with the path of td as $0. It starts no MSBuild
// server, which would keep the namespace.
CommandResult run_in_mount_namespace(const Sandbox& sandbox, const std::string& script) {
  return sandbox.run_program("unshare", {"--map-root-user", "--mount", "sh", "-c", script, get_td_program()},
                             disable_build_servers());
}

} // namespace

TEST_CASE("an interrupted recording leaks no process, and keeps its finished traces", "[extended]") {
  Files files = make_shop_files();
  // The second class of each recording blocks until the file "resume" exists. The tracer ignores /proc.
  files[k_shop_tests] = R"(static class Second {
    public static bool Block() {
        var directory = "/proc/self/root" + AppContext.BaseDirectory + "../../../../../..";
        while (Directory.GetFiles(directory + "/markers").Length == 1 && !File.Exists(directory + "/resume")) { File.WriteAllText(directory + "/waiting", ""); Thread.Sleep(50); }
        return true;
    } })";
  Names remaining_classes{"A", "B", "C", "D"};
  for (const std::string& name : remaining_classes) {
    files[k_shop_tests] += make_xunit_class(name, "Second.Block()");
  }
  const Sandbox shop(files);
  shop.build_solution();
  const fs::path map_file = shop.get_root() / ".td/map.db";
  for (const int signal : {SIGINT, SIGKILL}) {
    CAPTURE(signal);
    const std::size_t earlier_trace_count = read_recorded_classes(map_file).size();
    platform::Child td(shop.make_command(get_td_program(), {"record"}, make_isolated_environment(shop)));
    // td stores the trace of the first class while the second one runs.
    while (!fs::exists(shop.get_outside_directory() / "waiting") ||
           read_recorded_classes(map_file).size() == earlier_trace_count) {
      REQUIRE_FALSE(td.wait_for(Seconds(0.05)));
    }
    kill(td.get_id(), signal);
    const platform::ProcessExit exit = td.wait();
    CHECK((signal == SIGINT ? exit.code == 130 : exit.signal == SIGKILL));
    CHECK(wait_for_cleanup(shop) == k_no_names);
    remaining_classes = subtract_names(remaining_classes, shop.take_markers().executed);
    fs::remove(shop.get_outside_directory() / "waiting");
  }

  write_file(shop.get_outside_directory() / "resume", "");
  CHECK(remaining_classes.size() == 2);
  CHECK(shop.record_traces().executed == remaining_classes);
}

TEST_CASE("kills at random times lose no finished trace", "[slow]") {
  const Sandbox shop(make_extended_shop_files());
  const platform::Environment environment = make_isolated_environment(shop);
  const fs::path file = shop.get_root() / ".td/map.db";
  // The timed recording must not include the first build, which no later recording repeats.
  shop.build_solution();
  const Stopwatch recording_time;
  REQUIRE(shop.run_td({"record"}, environment).exit_code == 0);
  std::uniform_real_distribution kill_delay(0.0, recording_time.get_elapsed().count());

  std::mt19937 random(3);
  for (int kill_count = std::stoi(platform::get_variable("TD_TEST_KILLS").value_or("3")); kill_count > 0;) {
    if (read_recorded_classes(file) == k_extended_shop_classes) {
      fs::remove(file);
    }
    const Names before = read_recorded_classes(file);
    platform::Child td(shop.make_command(get_td_program(), {"record"}, environment));
    if (const std::optional<platform::ProcessExit> exit = td.wait_for(Seconds(kill_delay(random)))) {
      INFO(td.take_output());
      REQUIRE(exit->is_success());
    } else {
      kill(td.get_id(), --kill_count % 4 == 0 ? SIGINT : SIGKILL);
      td.wait();
    }
    REQUIRE(wait_for_cleanup(shop) == k_no_names);
    const Names executed = shop.take_markers().executed;
    const Names after = read_recorded_classes(file);
    REQUIRE(subtract_names(before, after) == k_no_names);
    REQUIRE(subtract_names(executed, before) == executed);
    // One class may be running while td stores the trace of the previous one.
    REQUIRE(subtract_names(executed, after).size() <= 2);
  }
  const Names missing = subtract_names(k_extended_shop_classes, read_recorded_classes(file));
  CHECK(shop.record_traces().executed == missing);
}

TEST_CASE("a full disk is reported and leaves a readable map, and a read-only map is usable",
          "[mount][extended]") {
  const Sandbox shop(make_shop_files());
  const CommandResult mount = run_in_mount_namespace(shop, "mkdir ../disk && mount -t tmpfs none ../disk");
  if (mount.exit_code != 0) {
    // CMakeLists.txt makes ctest report a skip for this message.
    FAIL("Skipped: this system does not allow mounts in a user namespace: " << mount.output);
  }
  shop.record_traces();
  const std::uintmax_t map_size = fs::file_size(shop.get_root() / ".td/map.db");
  const auto check_full_disk = [&](std::uintmax_t size, const std::string& command) {
    fs::remove_all(shop.get_root() / ".td");
    const CommandResult result = run_in_mount_namespace(
        shop, "mkdir .td; mount -t tmpfs -o size=" + std::to_string(size) + " none ../disk; " + command +
                  "; code=$?; find ../disk -name 'map*' -exec cp {} .td ';'; exit $code");
    INFO(size << " bytes: " << result);
    CHECK(result.exit_code == 1);
    CHECK_THAT(result.output, Contains("disk is full") || Contains("No space left"));
    const Names missing =
        subtract_names(k_shop_classes, read_recorded_classes(shop.get_root() / ".td/map.db"));
    CHECK(shop.record_traces({"--", "--no-build"}).executed == missing);
    return missing.size();
  };
  const std::string record_command = R"("$0" record --map ../disk/map.db -- --no-build)";
  CHECK(check_full_disk(4096, record_command) == k_shop_classes.size());
  CHECK(check_full_disk(map_size + 8192, record_command) > 0); // SQLite's journal needs space too.
  check_full_disk(512 << 10, R"(TMPDIR=$(realpath ../disk) "$0" record)");

  shop.edit_file("src/Shop/Prices.cs", "a + b", "b + a");
  shop.build_solution();
  check_tests(
      run_in_mount_namespace(
          shop, R"(mount --bind -o ro .td .td && ! touch .td/map.db && "$0" test --base HEAD -- --no-build)"),
      k_add_classes);
}

TEST_CASE("two concurrent recordings and a reader of one map lose no trace") {
  const Sandbox shop(make_extended_shop_files());
  const Sandbox other = shop.clone_repository("other");
  const std::string file = (shop.get_outside_directory() / "map.db").string();
  platform::Child first(shop.make_command(get_td_program(), {"record", "--shard", "1/2", "--map", file}));
  platform::Child second(other.make_command(get_td_program(), {"record", "--shard", "2/2", "--map", file}));
  for (Names previous_classes; !first.wait_for(Seconds(0.02)) || !second.wait_for(Seconds(0.02));) {
    const Names current_classes = read_recorded_classes(file);
    REQUIRE(subtract_names(std::exchange(previous_classes, current_classes), current_classes) == k_no_names);
  }
  CHECK(first.wait().is_success());
  CHECK(second.wait().is_success());
  CHECK(shop.record_traces({"--map", file}).executed.empty());
}
