#include "td/trace_log/log_settings.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::trace_log;

TEST_CASE("an absolute path is watched unless it is in an ignored directory and in no watched one") {
  const std::string encoded =
      encode_settings({.watched_directories = {"/usr/src"}, .ignored_directories = {"/usr"}});
  const SettingsView settings(encoded.c_str());
  CHECK(settings.is_watched_path("/home/data.json"));
  CHECK(settings.is_watched_path("/usr/src/shop/data.json"));
  CHECK(settings.is_watched_path("/usr2/data.json"));
  CHECK_FALSE(settings.is_watched_path("/usr"));
  CHECK_FALSE(settings.is_watched_path("/usr/src2/data.json"));
  CHECK_FALSE(settings.is_watched_path("pipe:[12]"));
}

TEST_CASE("a first-party name decides the role of a module, and otherwise the longest prefix does") {
  const std::string encoded = encode_settings({.first_party_modules = {"A.Shop.dll"},
                                               .module_roles = {{"A.", ModuleRole::runtime},
                                                                {"A.B.C.", ModuleRole::incidental},
                                                                {"A.B.", ModuleRole::runner}}});
  const SettingsView settings(encoded.c_str());
  CHECK(settings.get_module_role("/bin/A.Shop.dll") == ModuleRole::first_party);
  CHECK(settings.get_module_role("/bin/A.dll") == ModuleRole::runtime);
  CHECK(settings.get_module_role("/bin/A.B.dll") == ModuleRole::runner);
  CHECK(settings.get_module_role("/bin/A.B.C.dll") == ModuleRole::incidental);
  CHECK(settings.get_module_role("/A.B.C.d/Other.dll") == ModuleRole::library);
}

TEST_CASE("a startup type is matched by its name or by a prefix of its namespace") {
  const std::string encoded =
      encode_settings({.startup_types = {"EntryPoint"}, .startup_namespace_prefixes = {"Generated"}});
  const SettingsView settings(encoded.c_str());
  CHECK(settings.is_startup_type("Shop", "EntryPoint"));
  CHECK(settings.is_startup_type("Generated.Hooks", "Registry"));
  CHECK_FALSE(settings.is_startup_type("Shop", "EntryPointTests"));
}
