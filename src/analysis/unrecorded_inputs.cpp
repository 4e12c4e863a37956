// A test that was skipped at run time is skipped again while its dependencies are valid, unless the decision
// used an input that is not a dependency. This pass searches the entire trace for such an input, because the
// log does not show which test used what.

#include "dependency_closure.hpp"
#include "dependency_passes.hpp"
#include "skip_attributes.hpp"
#include "td/analysis/log_settings.hpp"
#include "td/fingerprint/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::analysis {

namespace {

// A member of .NET or of a test framework whose result differs between runs or machines without a logged
// event. An empty name matches all names.
struct UnrecordedMember {
  std::string_view type;
  std::string_view member_prefix;
};

constexpr UnrecordedMember k_unrecorded_members[] = {{"", "get_IsHardwareAccelerated"},
                                                     {"", "get_IsSupported"},
                                                     {"Console", "get_Is"},
                                                     {"Dns", ""},
                                                     {"DriveInfo", ""},
                                                     {"Environment", "get_IsPrivilegedProcess"},
                                                     {"Environment", "get_MachineName"},
                                                     {"Environment", "get_ProcessorCount"},
                                                     {"Environment", "get_TickCount"},
                                                     {"Environment", "get_User"},
                                                     {"Environment", "get_WorkingSet"},
                                                     {"GC", "GetGCMemoryInfo"},
                                                     {"IPGlobalProperties", ""},
                                                     {"NativeLibrary", ""},
                                                     {"NetworkInterface", ""},
                                                     {"OperatingSystem", "IsOSPlatformVersionAtLeast"},
                                                     {"OperatingSystem", "get_Version"},
                                                     {"Ping", ""},
                                                     {"Random", ""},
                                                     {"RandomNumberGenerator", ""},
                                                     {"Randomizer", ""},
                                                     {"Socket", ""},
                                                     {"Stopwatch", ""},
                                                     {"TcpListener", ""}};

// The native libraries that are present wherever .NET runs.
constexpr std::string_view k_runtime_library_prefixes[] = {"libc.", "liblibc.", "libhost", "libSystem."};

// Returns true if a program ran, other than the test application or dotnet on behalf of the runner.
bool has_started_program(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::map<std::uint32_t, std::string_view> modules = get_module_names(entries);
  std::set<std::string_view> programs;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::program_requested || entry.event == Event::program_spawned) {
      programs.insert(trace_log::get_file_name(entry.text));
    }
  }
  // Those two events have no origin, but Process.Start first probes the program or copies the environment.
  const auto is_user_launch = [&](const LogEntry& entry) {
    return entry.origin == Origin::user && modules[entry.caller] == k_process_launcher_module &&
           (entry.event == Event::environment_listed ||
            programs.contains(trace_log::get_file_name(entry.text)));
  };
  const auto is_other_program = [](const Dependency& dependency) {
    return dependency.kind == DependencyKind::program && dependency.name != "dotnet";
  };
  return (!programs.empty() && std::ranges::any_of(entries, is_user_launch)) ||
         (collector.has_native_child &&
          std::ranges::any_of(collector.get_observation().dependencies, is_other_program));
}

// Returns true if the probe `entry` is a step in a search of PATH whose failure is a dependency.
bool is_missing_program(const LogEntry& entry, DependencyCollector& collector) {
  const fs::path path(entry.text);
  return std::ranges::count(fingerprint::get_path_directories(collector.get_checkout()),
                            path.parent_path().native()) > 0 &&
         std::ranges::any_of(collector.get_observation().dependencies, [&](const Dependency& dependency) {
           return dependency.kind == DependencyKind::program && dependency.checksum == k_absent &&
                  dependency.name == path.filename().native();
         });
}

// Returns true if the test configuration or a dependency determines the result of `entry`, which is an
// Event::system_path_accessed.
bool is_recorded_system_path(const LogEntry& entry, DependencyCollector& collector) {
  const auto contains_path = [&](const fs::path& directory) {
    return get_relative_path(directory, entry.text).has_value();
  };
  return std::ranges::any_of(collector.get_checkout().tool_directories, contains_path) ||
         (entry.detail != 0 && entry.text.find("/zoneinfo/") != std::string_view::npos) ||
         is_missing_program(entry, collector);
}

std::string describe_event(const LogEntry& entry, DependencyCollector& collector) {
  switch (entry.event) {
  case Event::module_loaded: // The C library's resolver connects without the wrappers.
    return entry.text.ends_with("/System.Net.NameResolution.dll") ? "it resolves a host name" : "";
  case Event::file_probed:
    // The runtime goes on to search the system's directories.
    return entry.origin == Origin::user && entry.detail == 0 && entry.text.ends_with(".so") &&
                   !has_any_prefix(k_runtime_library_prefixes, trace_log::get_file_name(entry.text))
               ? "it searches for a native library"
               : "";
  case Event::system_path_accessed:
    // The rest of the path may contain a secret.
    return (entry.origin == Origin::user || entry.origin == Origin::watched_library) && entry.caller != 0 &&
                   !is_recorded_system_path(entry, collector)
               ? fmt::format("it accesses a system path in {}", entry.text.substr(0, entry.text.find('/', 1)))
               : "";
  default:
    return {};
  }
}

// The `check` methods keep the description of the first unrecorded input.
class InputSearch {
public:
  InputSearch(const std::vector<LogEntry>& entries, DependencyCollector& collector)
      : m_entries(entries), m_collector(collector), m_frameworks(collector.get_checkout().framework_traits),
        m_directory(collector.get_build().get_test_assembly().parent_path()),
        m_assemblies(entries, collector),
        m_closure(m_assemblies.list_assemblies(), Deployment(entries, m_directory), collector) {}

  std::string find_input(const TraceScope& scope) {
    check_observation();
    for (const auto& [path, loaded] : m_assemblies.by_path) {
      for (const auto& [method, hit_flags] : loaded.executed) {
        check_method({{loaded.assembly, method}, hit_flags});
      }
    }
    check_static_fields();
    check_test_attributes(scope);
    return m_input;
  }

private:
  void set_input(std::string description) {
    if (m_input.empty()) {
      m_input = std::move(description);
    }
  }

  void check_observation() {
    if (!m_collector.get_observation().endpoints.empty()) {
      set_input("it connects to another process");
    }
    if (has_started_program(m_entries, m_collector)) {
      set_input("it starts a program");
    }
    for (const LogEntry& entry : m_entries) {
      set_input(describe_event(entry, m_collector));
    }
    for (const Dependency& dependency : m_collector.get_observation().dependencies) {
      if ((dependency.kind == DependencyKind::variable ||
           dependency.kind == DependencyKind::configuration_key) &&
          fingerprint::has_omitted_secret(m_collector.get_checkout(), dependency)) {
        set_input("it reads the value of a secret");
      }
    }
  }

  // `member` is any method or field operand.
  void check_member(const Metadata& metadata, Token member) {
    const Token type = get_declaring_type(metadata, member);
    if (!type || type.get_table() != Table::type_ref) {
      return;
    }
    const std::string_view name = get_member_name(metadata, member);
    const std::string_view type_name = get_type_name(metadata, type);
    if (is_clock_read(metadata, {.token = member}) ||
        has_any_suffix(find_skip_traits(m_frameworks, get_namespace(metadata, type)).date_arguments, name)) {
      set_input("it reads the clock");
    } else if (std::ranges::any_of(k_unrecorded_members, [&](const UnrecordedMember& unrecorded) {
                 return (unrecorded.type.empty() || unrecorded.type == type_name) &&
                        name.starts_with(unrecorded.member_prefix);
               })) {
      set_input(fmt::format("it uses {}.{}", type_name, name.substr(name.starts_with("get_") ? 4 : 0)));
    }
  }

  void check_method(const ExecutedMethod& executed) {
    AssemblyFingerprint* const assembly = executed.method.assembly;
    const Metadata& metadata = assembly->get_metadata();
    const bool is_type_initializer = get_member_name(metadata, executed.method.token) == ".cctor";
    visit_instructions(executed, true, [&](const assembly::Instruction& instruction) {
      const std::uint16_t code = instruction.opcode;
      if (code == assembly::opcode::ldsfld || code == assembly::opcode::ldsflda) {
        m_loaded_fields.insert(get_member_key({assembly, instruction.token}));
      } else if (code == assembly::opcode::stsfld && !is_type_initializer) {
        m_stored_fields.insert(get_member_key({assembly, instruction.token}));
      } else if (has_method_operand(metadata, instruction)) {
        check_callee(assembly, instruction);
      }
    });
  }

  void check_callee(AssemblyFingerprint* assembly, const assembly::Instruction& instruction) {
    const Metadata& metadata = assembly->get_metadata();
    check_member(metadata, instruction.token);
    if (instruction.token.get_table() == Table::method_def &&
        !metadata.find_rows(column::impl_map_member, instruction.token).empty()) {
      set_input("it calls native code");
    }
    // The constructor of a first-party attribute calls that of its base type.
    if (const Token type = get_declaring_type(metadata, instruction.token);
        type && instruction.opcode == assembly::opcode::call &&
        get_member_name(metadata, instruction.token) == ".ctor" &&
        get_type_name(metadata, type).ends_with("Attribute")) {
      check_attribute_type(metadata, type);
    }
  }

  // A writable field that the class reads and never assigns may be assigned by another class.
  void check_static_fields() {
    constexpr std::uint32_t k_init_only = 0x20;
    for (const auto& [path, loaded] : m_assemblies.by_path) {
      const Metadata& metadata = loaded.assembly->get_metadata();
      TokenHasher& tokens = loaded.assembly->get_token_hasher();
      for (const Token field : metadata.get_rows(Table::field)) {
        const Hash key = get_member_key({loaded.assembly, field});
        const Token type = get_declaring_type(metadata, field);
        if (m_loaded_fields.contains(key) && !m_stored_fields.contains(key) &&
            (metadata.get_number(field, column::field_flags) & k_init_only) == 0 &&
            !tokens.is_generated(type) && !tokens.is_numbered(field)) {
          set_input(fmt::format("it reads {}.{}, which another class may assign",
                                loaded.assembly->format_name(type), get_member_name(metadata, field)));
        }
      }
    }
  }

  // Checks the attributes of the test assembly, of its hooks and of the classes in `scope`.
  void check_test_attributes(const TraceScope& scope) {
    const BuildOutput& build = m_collector.get_build();
    LoadedAssembly* const tests =
        &m_assemblies.by_path.at(build.encode_path(build.get_test_assembly()).value());
    const Metadata& metadata = tests->assembly->get_metadata();
    check_attributes({tests, Token(Table::assembly, 1)});
    for (const Token hook : tests->assembly->get_hooks()) {
      check_attributes({tests, hook});
    }
    for (const std::string& name : scope.classes) {
      std::vector<Definition> types = m_closure.find_types(name);
      // A class with a computed name may be any type.
      for (const Token type : types.empty() ? metadata.get_rows(Table::type_def) : assembly::Rows()) {
        types.push_back({tests, type});
      }
      for (const Definition type : types) {
        for (const Definition ancestor : m_closure.find_ancestors(type)) {
          check_class_attributes(ancestor);
        }
      }
    }
  }

  void check_class_attributes(Definition type) {
    for (const Token level : get_nesting(type.get_metadata(), type.token)) {
      check_attributes({type.owner, level});
    }
    for (const Token method : type.get_metadata().get_list(type.token, column::type_methods)) {
      check_attributes({type.owner, method});
      for (const Token parameter : type.get_metadata().get_list(method, column::method_params)) {
        check_attributes({type.owner, parameter});
      }
    }
  }

  void check_attributes(Definition parent) {
    const Metadata& metadata = parent.get_metadata();
    for (const Token attribute : metadata.find_rows(column::attribute_parent, parent.token)) {
      const Token type = fingerprint::get_attribute_type(metadata, attribute);
      if (!type) {
        continue;
      }
      check_attribute_type(metadata, type);
      // A derived attribute inherits the argument, so those of all frameworks are searched for.
      const Bytes arguments = metadata.get_blob(attribute, column::attribute_value);
      for (const FrameworkTraits& traits : m_frameworks) {
        if (std::ranges::any_of(traits.skips.date_arguments, [&](std::string_view name) {
              return arguments.find(static_cast<char>(name.size()) + std::string(name)) != Bytes::npos;
            })) {
          set_input("it has an attribute that compares the date");
        }
      }
    }
  }

  // The code of a first-party attribute is among the executed methods. That of a package is not traced, so
  // all that the package references counts.
  void check_attribute_type(const Metadata& metadata, Token type) {
    const std::string file_name = std::string(get_scope_name(metadata, type)) + ".dll";
    const std::string_view name = get_type_name(metadata, type);
    if (is_in_any_framework(m_frameworks, &FrameworkTraits::runner_module_prefixes, has_any_prefix,
                            file_name) ||
        is_in_any_framework(m_frameworks, &FrameworkTraits::assertion_module_prefixes, has_any_prefix,
                            file_name)) {
      if (!has_any_prefix(
              find_skip_traits(m_frameworks, get_full_name(metadata, type)).deterministic_attribute_prefixes,
              name)) {
        set_input(fmt::format("the inputs of its {} are not traced", name));
      }
    } else if (!m_collector.get_checkout().assemblies.contains(file_name) &&
               m_packages.insert(file_name).second && fs::is_regular_file(m_directory / file_name)) {
      const MappedFile file(m_directory / file_name);
      const assembly::Image image(file.get_bytes());
      for (const Token member : image.get_metadata().get_rows(Table::member_ref)) {
        check_member(image.get_metadata(), member);
      }
    }
  }

  const std::vector<LogEntry>& m_entries;
  DependencyCollector& m_collector;
  FrameworkTraitsList m_frameworks;
  fs::path m_directory;
  LoadedAssemblies m_assemblies;
  DependencyClosure m_closure;
  // The results of get_member_key for static fields. A store by a type initializer does not count.
  std::set<Hash> m_loaded_fields;
  std::set<Hash> m_stored_fields;
  std::set<std::string> m_packages; // The file names of the packages that were checked.
  std::string m_input;
};

} // namespace

std::string find_unrecorded_input(const std::vector<LogEntry>& entries, const TraceScope& scope,
                                  DependencyCollector& collector) {
  return InputSearch(entries, collector).find_input(scope);
}

} // namespace td::analysis
