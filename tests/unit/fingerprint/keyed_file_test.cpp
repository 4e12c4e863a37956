#include "td/base/text.hpp"
#include "td/fingerprint/keyed_file.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::fingerprint;

namespace {

// Replaces `old_text` by `new_text`, and expects that to change a lookup if and only if `is_stale`.
struct KeyedEdit {
  DependencyKind kind;
  std::string name;
  std::string old_text;
  std::string new_text;
  bool is_stale;
};

constexpr DependencyKind k_load = DependencyKind::keyed_file;
constexpr DependencyKind k_entry = DependencyKind::file_entry;
constexpr DependencyKind k_section = DependencyKind::file_section;
constexpr DependencyKind k_presence = DependencyKind::section_presence;

// A trace with the lookup also has the dependency on loading, which must stay valid unless it is the lookup.
void check_keyed_edits(KeyedFormat format, const std::string& text, const std::vector<KeyedEdit>& edits) {
  const KeyedFile before(format, text, "/");
  REQUIRE(before.is_parsed());
  for (const KeyedEdit& edit : edits) {
    CAPTURE(edit.name, edit.old_text, edit.new_text);
    REQUIRE(text.find(edit.old_text) != std::string::npos);
    const KeyedFile after(format, replace_all(text, edit.old_text, edit.new_text), "/");
    CHECK((before.compute_checksum(edit.kind, edit.name) != after.compute_checksum(edit.kind, edit.name)) ==
          edit.is_stale);
    CHECK((edit.kind == k_load || before.compute_checksum(k_load, "") == after.compute_checksum(k_load, "")));
  }
}

const std::string k_configuration = R"({"Shop": {"Max": 10, "Rate": 1.5, "Zero": 0, "Hosts": ["a", "b"]},
  "Empty": {}, "Null": null, "Größe": 2, "日本": 3, "Flat:Key": true})";

std::string make_endpoint(const std::string& route, const std::string& tag, const std::string& label = "") {
  return R"({"Route": ")" + route + R"(", "AssetFile": "file", "Selectors": [], "ResponseHeaders": [)" +
         R"({"Name": "ETag", "Value": "\")" + tag + R"(\""}], "EndpointProperties": [)" +
         (label.empty() ? "" : R"({"Name": "label", "Value": ")" + label + "\"}") + "]}";
}

} // namespace

TEST_CASE("a configuration key counts by its value, in any letter case") {
  check_keyed_edits(KeyedFormat::configuration, k_configuration,
                    {{k_entry, "shop:MAX", "10", "11", true},
                     {k_entry, "Shop:Rate", "10", "11", false},
                     {k_entry, "Shop:Rate", "1.5", "1.50", true},
                     {k_entry, "Shop:Zero", ": 0", ": -0", true},
                     {k_entry, "Shop:Hosts:1", R"("a", )", R"("a", "c", )", true},
                     {k_entry, "Shop:Hosts:0", R"("b")", R"("b", "c")", false},
                     {k_entry, "Shop:Min", R"("Max")", R"("min": 1, "Max")", true},
                     {k_entry, "Shop:Min", R"("Null")", R"("Shop:Min": 1, "Null")", true},
                     {k_entry, "Shop:Max", R"("Null")", R"("New": 1, "Null")", false},
                     {k_entry, "flat:key", "true", "false", true},
                     {k_entry, "Empty", "{}", "[]", true},
                     {k_entry, "Empty", R"("Empty": {},)", "", true},
                     {k_entry, "Null", "null", R"("")", true},
                     {k_entry, "GRÖßE", ": 2", ": 4", true},
                     {k_entry, "日本", R"("Null")", R"("中国": 1, "Null")", false},
                     {k_entry, "Shop:Max", "Max", "M\\u0061x", false}});
}

TEST_CASE("a configuration section counts by the names of its children, or by whether it has any") {
  check_keyed_edits(KeyedFormat::configuration, k_configuration,
                    {{k_section, "shop", "10", "11", false},
                     {k_section, "shop", "Max", "MAX", true},
                     {k_section, "shop", R"("b")", R"("b", "c")", false},
                     {k_section, "Shop:Hosts", R"("b")", R"("b", "c")", true},
                     {k_section, "Sho", "Max", "Min", false},
                     {k_section, "Flat", "Key", "Other", true},
                     {k_section, "", R"("Null")", R"("New": {}, "Null")", true},
                     {k_section, "", "Max", "Min", false},
                     {k_presence, "", R"("Null")", R"("New": 1, "Null")", false},
                     {k_presence, "", k_configuration, "{}", true},
                     {k_presence, "Empty", "{}", R"({"A": null})", true},
                     {k_presence, "Shop:Hosts", R"("a", "b")", "", true}});
}

TEST_CASE("a configuration file counts by whether the provider can load it") {
  check_keyed_edits(KeyedFormat::configuration, k_configuration,
                    {{k_load, "", R"({"Shop")", "\xEF\xBB\xBF// a: b\n{ /* c */ \"Shop\"", false},
                     {k_load, "", "true}", "true, /* last */ }", false},
                     {k_load, "", R"("b")", R"("b",)", false},
                     {k_load, "", "true}", "true", true},
                     {k_load, "", "true}", std::string("true}\0", 6), true},
                     {k_load, "", "true}", "true} // \xE2\x80\xA8", true},
                     {k_load, "", R"("Null":)", R"("Null" /* c */ :)", true},
                     {k_load, "", R"("Null":)", "\"Null\" // \"\n :", true},
                     {k_load, "", R"("Null")", R"("shop": {"MAX": 1}, "Null")", true},
                     {k_load, "", R"("Null")", R"("GRÖßE": 1, "Null")", true},
                     {k_load, "", R"("Null")", R"("Null": 1, "Null")", true},
                     {k_load, "", R"("Null")", R"("Shop": {"Min": 1}, "Null")", false},
                     {k_load, "", "null", std::string(64, '[') + std::string(64, ']'), true},
                     {k_load, "", k_configuration, "[" + k_configuration + "]", true},
                     {k_load, "", k_configuration, "1", true},
                     {k_load, "", k_configuration, "", true}});
  check_keyed_edits(KeyedFormat::configuration, R"({"A": 1, "a": {}})", {{k_load, "", "{}", "2", true}});
}

TEST_CASE("a path below the web root counts by the file that the runtime manifest maps it to") {
  const std::string manifest = R"({"ContentRoots": ["/usr/", "/etc/"], "Root": {"Children": {
    "css": {"Children": {"site.css": {"Asset": {"ContentRootIndex": 0, "SubPath": "one.css"}}}},
    "_framework": {"Children": {"App.abc.wasm": {"Asset": {"ContentRootIndex": 0, "SubPath": "App.abc.wasm"}}}}},
    "Asset": null, "Patterns": [{"ContentRootIndex": 0, "Pattern": "**", "Depth": 0}]}})";
  const std::string with_new_asset =
      R"("new.css": {"Asset": {"ContentRootIndex": 1, "SubPath": "x"}}, "site.css")";
  check_keyed_edits(KeyedFormat::asset_files, manifest,
                    {{k_entry, "css/site.css", "abc", "def", false},
                     {k_entry, "_framework/App.abc.wasm", "abc", "def", true},
                     {k_entry, "css/site.css", "one.css", "two.css", true},
                     {k_entry, "css/site.css", "site.css", "Site.css", true},
                     {k_entry, "css/site.css", R"(0, "SubPath": "one)", R"(1, "SubPath": "one)", true},
                     {k_entry, "css/new.css", R"("site.css")", with_new_asset, true},
                     {k_entry, "css/site.css", R"("site.css")", with_new_asset, false},
                     {k_section, "css", R"("site.css")", with_new_asset, true},
                     {k_section, "css", "one.css", "two.css", true},
                     {k_section, "", "abc", "def", false},
                     {k_load, "", "**", "*.css", true},
                     {k_load, "", "/etc/", "/missing/", true},
                     {k_load, "", "/etc/", "/", false},
                     {k_load, "", R"(0, "SubPath": "one)", R"(2, "SubPath": "one)", true},
                     {k_load, "", R"("Asset": null)", R"("Alias": null)", true}});
}

TEST_CASE("a route or a label counts by its endpoints, and the import map by those of scripts") {
  const std::string style = make_endpoint("site.css", "STYLE");
  const std::string manifest = R"({"Version": 1, "ManifestType": "Build", "Endpoints": [)" + style + "," +
                               make_endpoint("site.abc.css", "STYLE", "site.css") + "," +
                               make_endpoint("js/app.js", "SCRIPT") + "]}";
  const auto append = [&](const std::string& route, const std::string& label = "") {
    return style + "," + make_endpoint(route, "NEW", label);
  };
  check_keyed_edits(KeyedFormat::asset_endpoints, manifest,
                    {{k_entry, "SITE.css", "STYLE", "OTHER", true},
                     {k_entry, "site.css", "abc", "def", true},
                     {k_entry, "site.css", "SCRIPT", "OTHER", false},
                     {k_entry, "docs", style, append("Docs/"), true},
                     {k_entry, "", style, append(""), true},
                     {k_entry, "", style, append("docs"), false},
                     {k_section, "api", style, append("api/items/1"), true},
                     {DependencyKind::import_map, "", "SCRIPT", "OTHER", true},
                     {DependencyKind::import_map, "", style, append("new.MJS"), true},
                     {DependencyKind::import_map, "", "STYLE", "OTHER", false},
                     {k_load, "", style, append("{**path:nonfile}"), true},
                     {k_load, "", style, append("what?.txt"), true},
                     {k_load, "", style, append("other.abc.css", "SITE.css"), true},
                     {k_load, "", R"(\"SCRIPT\")", "unquoted", true},
                     {k_load, "", R"(ETag", "Value": "\"SCRIPT)", R"(Vary", "Value": "\"SCRIPT)", true},
                     {k_load, "", "Build", "Publish", true}});
}
