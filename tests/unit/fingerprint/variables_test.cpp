#include "td/fingerprint/variables.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::fingerprint;

namespace {

using Variables = std::map<std::string, std::string>;

bool is_changed(DependencyKind kind, const std::string& name, const Variables& before,
                const Variables& after) {
  const auto compute = [&](const Variables& variables) {
    AssemblyCache cache({.root = "/checkout", .variables = variables});
    return compute_variable_checksum(cache, {.kind = kind, .name = name});
  };
  return compute(before) != compute(after);
}

} // namespace

TEST_CASE("a variable counts by its value, and a secret or a run's identifier by its presence") {
  const auto [name, before, after, expected] = GENERATE(table<std::string, std::string, std::string, bool>(
      {{"MODE", "a", "b", true},
       {"MODE", "", "a", true},
       {"BUILD_ENV", "a", "b", true},
       {"GITHUB_EVENT_NAME", "push", "pull_request", true},
       {"USE_TOKEN", "true", "false", true},
       {"API_TOKEN", "one", "two", false},
       {"DB", "Host=a;Password=one", "Host=a;Password=two", false},
       {"GITHUB_RUN_ID", "1", "2", false},
       {"BUILD_BUILDNUMBER", "1", "2", false},
       {"CI_JOB_ID", "1", "2", false}}));
  CAPTURE(name);
  CHECK(is_changed(DependencyKind::variable, name, {{name, before}}, {{name, after}}) == expected);
  CHECK(is_changed(DependencyKind::variable, name, {{name, before}}, {}));
}

TEST_CASE("a configuration key depends on each variable that can set it") {
  const auto [key, variable, expected] = GENERATE(
      table<std::string, std::string, bool>({{"Shop:Limit", "SHOP__LIMIT", true},
                                             {"Shop:Limit", "shop:limit", true},
                                             {"ConnectionStrings:Main", "SQLCONNSTR_Main", true},
                                             {"ConnectionStrings:Main_ProviderName", "SQLCONNSTR_Main", true},
                                             {"Id", "GITHUB_RUN_ID", false},
                                             {"Shop", "SHOP__LIMIT", false}}));
  CAPTURE(key, variable);
  CHECK(is_changed(DependencyKind::configuration_key, key, {}, {{variable, "x"}}) == expected);
}

TEST_CASE("an enumeration omits the variables of the CI system and the session") {
  for (const DependencyKind kind : {DependencyKind::environment, DependencyKind::configuration_section}) {
    CHECK_FALSE(is_changed(kind, "", {{"GITHUB_REF", "main"}, {"PWD", "/a"}},
                           {{"GITHUB_REF", "pull"}, {"SYSTEM_PULLREQUEST_ISFORK", "False"}, {"SHLVL", "2"}}));
    CHECK(is_changed(kind, "", {}, {{"MODE", "a"}}));
  }
}

TEST_CASE("a file name that contains or encodes a secret is recognized") {
  const Checkout checkout{.secrets = {"Hunter2-Swordfish"}};
  CHECK(may_reveal_secret(checkout, "cache-hunter2%2Dswordfish", true));
  CHECK(may_reveal_secret(checkout, "HUNTER2_SWORDFISH.json", false));
  CHECK(may_reveal_secret(checkout, "SHVudGVyMg.bin", true));
  CHECK(may_reveal_secret(checkout, "1843920571.tmp", true));
  CHECK_FALSE(may_reveal_secret(checkout, "1843920571.tmp", false));
  CHECK_FALSE(may_reveal_secret(checkout, "appsettings.Development.json", true));
}
