// Metadata and the trace log are read together, so each target mutates one and keeps the other valid.

#include "entities/entity_graph.hpp"
#include "support/log_records.hpp"
#include "targets.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/analysis/native_code.hpp"
#include "td/analysis/startup.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/assembly/blocks.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/base/varint.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "td/fingerprint/resource_set.hpp"
#include "td/frameworks/traits.hpp"
#include "td/model/dependency_detail.hpp"

#include <elf.h>

namespace td::fuzz {

using namespace td::analysis;
using namespace td::fingerprint;
using testing::make_log_record;
using trace_log::Event;
using trace_log::LogEntry;
using trace_log::read_log_entries;

namespace {

// The paths in a log are relative to this prefix, so that an input means the same in every run.
constexpr std::string_view k_root = "/root";

const fs::path& get_checkout_root() {
  static const TemporaryDirectory k_directory;
  return k_directory.get_path();
}

// Returns a log in which every method of the sample ran and every type was reflected over.
std::string make_log() {
  const assembly::Image image(get_sample_assembly());
  const std::string out = std::string(k_root) + "/bin/";
  std::string log = make_log_record({.event = Event::module_loaded, .module = 1}, out + "Sample.dll");
  for (const assembly::Token method : image.get_metadata().get_rows(assembly::Table::method_def)) {
    if (const std::optional<assembly::MethodBody> body = read_body(image, method)) {
      std::string hit_flags(assembly::split_into_blocks(*body).size(), '\1');
      hit_flags.back() = hit_flags.size() == 1 ? '\1' : '\0';
      log += make_log_record({.event = Event::method_probed, .module = 1, .number = method.value}, hit_flags);
    }
  }
  for (const assembly::Token type : image.get_metadata().get_rows(assembly::Table::type_def)) {
    const std::uint16_t list =
        MemberList{static_cast<MemberKind>(type.get_row() % k_member_kind_count), true}.to_byte();
    log += make_log_record({.event = Event::type_loaded, .module = 1, .number = type.value});
    log +=
        make_log_record({.event = Event::members_listed, .detail = list, .module = 1, .number = type.value},
                        type.get_row() % 5 == 0 ? "Sample.T*" : "");
  }
  for (const Event event :
       {Event::hooks_missing, Event::types_listed, Event::type_requested, Event::resource_requested,
        Event::references_listed, Event::attributes_requested, Event::version_read, Event::listened,
        Event::connected, Event::system_path_accessed}) {
    log += make_log_record({.event = event, .module = 1}, "Sample.Tests");
  }
  for (const Event event :
       {Event::file_probed, Event::file_read, Event::file_replaced, Event::directory_listed}) {
    log += make_log_record({.event = event}, out + std::to_string(static_cast<int>(event)));
  }
  log += make_log_record({.event = Event::resource_set_requested, .module = 1}, "LICENSE");
  log += make_log_record({.event = Event::resource_key_read, .number = 1}, "Key");
  log += make_log_record({.event = Event::directory_searched}, out + '\0' + "*.dll");
  return log + make_log_record({.event = Event::directory_listed, .detail = 1}, out);
}

// Returns a .resources file with the string "a" and the 32-bit integer "b".
std::string make_resource_set() {
  std::string bytes;
  const auto append_integers = [&](std::initializer_list<std::size_t> numbers) {
    for (const std::size_t number : numbers) {
      assembly::append_bytes(bytes, static_cast<std::uint32_t>(number));
    }
  };
  const auto append_string = [&](const std::string& text) {
    append_varint(bytes, text.size());
    bytes += text;
  };
  append_integers({0xBEEFCACE, 1, 0});
  append_string("System.Resources.ResourceReader, mscorlib");
  append_string("System.Resources.RuntimeResourceSet");
  append_integers({2, 2, 0});
  bytes.append(-bytes.size() % 8, 'P');
  constexpr std::size_t k_entry_size = 7;
  append_integers({(5381 * 33) ^ 'a', (5381 * 33) ^ 'b'});
  append_integers({k_entry_size, 0, bytes.size() + 12 + 2 * k_entry_size});
  append_string({'b', '\0'});
  append_integers({0});
  append_string({'a', '\0'});
  append_integers({5});
  bytes += std::string("\x08\x2A\0\0\0\x01", 6);
  append_string(std::string(200, 'x'));
  check_invariant(ResourceSet(bytes).compute_checksum("a") != k_absent, "a key of the resource set is found");
  return bytes;
}

// Returns an ELF file whose code calls getpid and then makes an unknown system call.
std::string make_native_binary() {
  const std::string code("\xB8\x27\0\0\0\x0F\x05\x48\x89\xF8\x0F\x05\xC3", 13);
  std::string bytes;
  assembly::append_bytes(bytes, Elf64_Ehdr{.e_ident = {0x7F, 'E', 'L', 'F'},
                                           .e_machine = EM_X86_64,
                                           .e_phoff = sizeof(Elf64_Ehdr),
                                           .e_phnum = 1});
  assembly::append_bytes(bytes, Elf64_Phdr{.p_type = PT_LOAD,
                                           .p_flags = PF_X,
                                           .p_offset = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr),
                                           .p_filesz = code.size()});
  check_invariant(contains_raw_system_call(bytes + code), "an unknown system call is found");
  return bytes + code;
}

const std::string& get_sample_log() {
  static const std::string k_log = make_log();
  return k_log;
}

void analyze_and_check(std::string_view assembly, std::string_view log) {
  const fs::path tests = get_checkout_root() / "bin/Sample.dll";
  write_file(tests, assembly);
  std::vector<LogEntry> entries = read_log_entries(log);
  std::vector<std::string> paths(entries.size());
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (std::string_view& text = entries[index].text; text.starts_with(k_root)) {
      text = paths[index] = get_checkout_root().string() + std::string(text.substr(k_root.size()));
    }
  }
  AssemblyCache cache({.root = get_checkout_root(),
                       .assemblies = {{"Sample.dll", std::nullopt}},
                       .framework_traits = frameworks::get_framework_traits()});
  BuildOutput build(cache, tests);
  Observation observation =
      analyze_log(build, entries, {{"Sample.Tests"}, {"Sample.Tests", "Sample.Hook"}, true});
  analyze_startup(build, entries, observation);
  for (Dependency dependency : observation.dependencies) {
    if (is_code_kind(dependency.kind)) {
      compute_guard_checksum(build, dependency, ""); // Splits the method into registrations and other code.
      compute_guard_checksum(build, dependency, std::string(k_model_input));
    }
    check_invariant(dependency.checksum == k_was_removed || build.is_valid(dependency),
                    "a dependency is valid on the build that it was recorded on");
    // Simulates a corrupt map, or an edit of the method.
    dependency.detail.replace(0, 1, "?");
    build.explain_change(dependency);
  }
  is_skipped_in_source(build, "Sample.Tests", "Runs");
  if (!observation.untraceable_reason.empty()) {
    throw Error(observation.untraceable_reason);
  }
}

void read_model_description(std::string_view bytes) {
  EntityGraph graph;
  graph.add_model(bytes);
  check_invariant(graph.compute_checksums().size() == graph.entities.size(),
                  "each entity type has a checksum");
}

template <KeyedFormat Format>
void read_keyed_file(std::string_view bytes) {
  const KeyedFile file(Format, bytes, "/root");
  for (const DependencyKind kind : {DependencyKind::keyed_file, DependencyKind::file_entry,
                                    DependencyKind::file_section, DependencyKind::section_presence}) {
    for (const std::string_view name : {std::string_view(), std::string_view("a"), bytes.substr(0, 3)}) {
      file.compute_checksum(kind, name);
    }
  }
  if (!file.is_parsed()) {
    throw Error("the file counts as a whole");
  }
}

} // namespace

std::vector<Target> make_analysis_targets() {
  return {
      {"metadata",
       [](std::string_view bytes) { analyze_and_check(bytes, get_sample_log()); },
       {get_sample_assembly()}},
      {"configuration",
       read_keyed_file<KeyedFormat::configuration>,
       {R"({"a": {"größe": [1.5, {}], "b:c": null,}, /* A comment. */ "A": "A value of some length"})"}},
      {"asset_files",
       read_keyed_file<KeyedFormat::asset_files>,
       {R"({"ContentRoots": ["/root/App/wwwroot/"], "Root": {"Children": {"a": {"Children": {"site.css": {"Asset":)"
        R"({"ContentRootIndex": 0, "SubPath": "a/site.css"}}}}}, "Patterns": [{"ContentRootIndex": 0, "Pattern": "**"}]}})"}},
      {"asset_endpoints",
       read_keyed_file<KeyedFormat::asset_endpoints>,
       {R"({"Endpoints": [{"Route": "a/app.1.js", "AssetFile": "a/app.js", "Selectors": [], "ResponseHeaders":)"
        R"([{"Name": "ETag", "Value": "\"1\""}], "EndpointProperties": [{"Name": "label", "Value": "a/app.js"}]}]})"}},
      {"resources",
       [](std::string_view bytes) { ResourceSet(bytes).compute_checksum("a"); },
       {make_resource_set()}},
      {"model_description",
       read_model_description,
       {"Model: \n  EntityType: A\n    Properties: \n      Id (int) Required PK\n  EntityType: B Base: A\n   "
        " Foreign keys: \n"
        "      B {'Id'} -> A {'Id'} Cascade\n    Annotations: \n      Relational:TableName: Bs\nAnnotations: "
        "\n  Version: 1"}},
      {"elf", [](std::string_view bytes) { contains_raw_system_call(bytes); }, {make_native_binary()}},
      {"log",
       [](std::string_view bytes) { analyze_and_check(get_sample_assembly(), bytes); },
       {get_sample_log()}}};
}

} // namespace td::fuzz
