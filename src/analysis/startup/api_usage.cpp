#include "api_usage.hpp"

#include "library_usage.hpp"
#include "td/assembly/data_flow.hpp"

#include <algorithm>
#include <span>

namespace td::analysis {

namespace {

constexpr std::string_view k_descriptor_type = "Microsoft.Extensions.DependencyInjection.ServiceDescriptor";
constexpr std::string_view k_transformer_type = "Microsoft.AspNetCore.Routing.IOutboundParameterTransformer";

// Returns true if a method named `name` that takes or returns descriptors reveals nothing about them, other
// than through a predicate that is checked separately.
bool is_opaque_descriptor_method(std::string_view name) {
  static const std::set<std::string_view> k_names{
      ".ctor",  "Add",     "Any",         "Describe",         "FirstOrDefault",  "GetEnumerator", "MoveNext",
      "Remove", "Replace", "Scoped",      "Singleton",        "ToArray",         "ToList",        "Transient",
      "TryAdd", "Where",   "get_Current", "TryAddEnumerable", "SingleOrDefault", "Single",        "First"};
  return k_names.contains(name) || name.starts_with("set_");
}

// Returns the usage of each TypeRef and MemberRef row that has one. Also sets
// `usage.has_parameter_transformer`.
std::map<Token, TypeUsage> classify_references(const Metadata& metadata, ApiUsage& usage) {
  std::map<Token, TypeUsage> references;
  const auto add_reference = [&](Token reference, TypeUsage type_usage) {
    if (type_usage != TypeUsage::unknown) {
      references.emplace(reference, type_usage);
    }
  };
  std::map<Token, std::string> type_names;
  for (const Token type : metadata.get_rows(Table::type_ref)) {
    const std::string& name = type_names[type] = get_full_name(metadata, type);
    usage.has_parameter_transformer |= name == k_transformer_type;
    add_reference(type, find_type_usage(name));
  }
  for (const Token member : metadata.get_rows(Table::member_ref)) {
    if (const auto type = type_names.find(get_declaring_type(metadata, member)); type != type_names.end()) {
      add_reference(member, find_member_usage(type->second, get_member_name(metadata, member)));
    }
  }
  return references;
}

class ExecutedCodeScanner {
public:
  ExecutedCodeScanner(LoadedAssembly& loaded, ApiUsage& usage)
      : m_loaded(loaded), m_metadata(loaded.assembly->get_metadata()), m_usage(usage),
        m_references(classify_references(m_metadata, usage)) {
    for (const Token type : m_metadata.get_rows(Table::type_ref)) {
      m_descriptor_type = get_full_name(m_metadata, type) == k_descriptor_type ? type : m_descriptor_type;
    }
  }

  void scan_methods() {
    if (m_references.empty() && !m_descriptor_type) {
      return;
    }
    for (const auto& [method, hit_flags] : m_loaded.executed) {
      const assembly::MethodBody body =
          read_body(m_loaded.assembly->get_image(), method).value_or(assembly::MethodBody());
      add_types(method, method);
      std::vector<assembly::Instruction> instructions;
      for (assembly::Cursor code(body.code); !code.is_at_end();) {
        instructions.push_back(assembly::read_instruction(code));
      }
      for (std::span rest(instructions); !rest.empty(); rest = rest.subspan(1)) {
        if (add_types(method, rest.front().token) && is_call(rest.front())) {
          add_descriptor_call(rest);
        }
      }
    }
  }

private:
  // Returns true if `token` refers to ServiceDescriptor.
  bool add_types(Token method, Token token) {
    bool has_descriptor = false;
    const auto add_reference = [&](Token reference) {
      has_descriptor = has_descriptor || (reference && reference == m_descriptor_type);
      if (const auto found = m_references.find(reference); found != m_references.end()) {
        m_usage.methods[found->second].insert({&m_loaded, method});
      }
    };
    for_each_type(m_metadata, token, add_reference);
    add_reference(get_method_definition(m_metadata, token));
    return has_descriptor;
  }

  // Recognizes `descriptor.ServiceType == typeof(T)` at the start of `code`.
  void add_descriptor_call(std::span<const assembly::Instruction> code) {
    const auto is_call_of = [&](std::size_t index, std::string_view name) {
      return index < code.size() && is_call(code[index]) && code[index].opcode != assembly::opcode::calli &&
             get_member_name(m_metadata, code[index].token) == name;
    };
    if (is_call_of(0, "get_ServiceType") && is_call_of(2, "GetTypeFromHandle") &&
        is_call_of(3, "op_Equality") && code[1].opcode == assembly::opcode::ldtoken) {
      if (const Token type = get_generic_definition(m_metadata, code[1].token)) {
        m_usage.inspected_services.insert(get_full_name(m_metadata, type));
        return;
      }
    }
    const Token callee = code.front().token;
    // A first-party callee is scanned itself, and an assertion may have any name.
    const Token type =
        code.front().opcode == assembly::opcode::calli ? Token() : get_declaring_type(m_metadata, callee);
    const std::string_view type_namespace =
        type ? get_namespace(m_metadata, get_nesting(m_metadata, type).back()) : "";
    const bool is_setter = type && get_member_name(m_metadata, callee).starts_with("set_");
    const bool is_framework =
        type_namespace.starts_with("System") || type_namespace.starts_with("Microsoft.Extensions.");
    m_usage.inspects_all_services |=
        !type || (type.get_table() != Table::type_def && !is_setter &&
                  !(is_framework && is_opaque_descriptor_method(get_member_name(m_metadata, callee))));
  }

  LoadedAssembly& m_loaded;
  const Metadata& m_metadata;
  ApiUsage& m_usage;
  std::map<Token, TypeUsage> m_references;
  Token m_descriptor_type;
};

void scan_package(std::string_view file_name, const Metadata& metadata, ApiUsage& usage) {
  for (const auto& [token, type_usage] : classify_references(metadata, usage)) {
    if (std::ranges::none_of(get_library_rules(), [&](const LibraryRule* rule) {
          return rule->is_known_consumer(file_name, type_usage);
        })) {
      usage.package_usages.insert(type_usage);
    }
  }
}

void add_scanners(const std::vector<LogEntry>& entries, ApiUsage& usage) {
  for (const LogEntry& entry : entries) {
    const auto scanner =
        entry.event == Event::module_loaded
            ? std::ranges::find(get_all_scanners(), trace_log::get_file_name(entry.text), &Scanner::file_name)
            : get_all_scanners().end();
    if (scanner != get_all_scanners().end()) {
      const MappedFile file(entry.text);
      const std::uint32_t version = get_major_version(assembly::Image(file.get_bytes()).get_metadata());
      usage.has_unknown_scanner_version |= version < scanner->min_version || version > scanner->max_version;
      usage.scanners.push_back(&*scanner);
    }
  }
}

} // namespace

ApiUsage find_api_usage(const std::vector<LogEntry>& entries, const LoadedAssemblies& assemblies) {
  ApiUsage usage;
  add_scanners(entries, usage);
  const bool has_unknown_code =
      has_matching_module(entries, [&](const LogEntry& module, const assembly::Image& image) {
        if (LoadedAssembly* loaded = assemblies.find_assembly(module)) {
          ExecutedCodeScanner(*loaded, usage).scan_methods();
        } else {
          scan_package(trace_log::get_file_name(module.text), image.get_metadata(), usage);
        }
        return false;
      });
  if (has_unknown_code) {
    usage.package_usages.insert(TypeUsage::other_container);
  }
  return usage;
}

} // namespace td::analysis
