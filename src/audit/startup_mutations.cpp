// Mutates the calls and attributes with which an application declares its services, routes and entity
// mappings. Each result equals the IL of a source edit, except for padding and discarded arguments.

#include "mutation_collector.hpp"
#include "td/assembly/data_flow.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

namespace td::audit {

using namespace assembly;

namespace {

constexpr std::string_view k_registration_prefixes[] = {"Add", "TryAdd", "Configure", "Decorate", "Replace"};
constexpr std::string_view k_verb_methods[] = {"MapGet", "MapPost", "MapPut", "MapDelete", "MapPatch"};
constexpr std::string_view k_verb_attributes[] = {"HttpGetAttribute", "HttpPostAttribute", "HttpPutAttribute",
                                                  "HttpDeleteAttribute", "HttpPatchAttribute"};
// These methods of EF Core return their receiver, so a call can be removed from the middle of a chain.
constexpr std::string_view k_chained_mapping_methods[] = {"HasColumnName",
                                                          "HasColumnType",
                                                          "HasConversion",
                                                          "HasDefaultSchema",
                                                          "HasDefaultValue",
                                                          "HasDefaultValueSql",
                                                          "HasMaxLength",
                                                          "HasPrecision",
                                                          "HasQueryFilter",
                                                          "Ignore",
                                                          "IsConcurrencyToken",
                                                          "IsRequired",
                                                          "IsUnicode",
                                                          "IsUnique",
                                                          "OnDelete",
                                                          "ToTable",
                                                          "ValueGeneratedNever",
                                                          "ValueGeneratedOnAdd"};
// These return another builder, so only a call whose result is discarded can be removed.
constexpr std::string_view k_final_mapping_methods[] = {
    "HasAlternateKey", "HasData", "HasForeignKey", "HasIndex", "HasKey", "OwnsMany", "OwnsOne"};

bool contains_name(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// Returns the index of the last ASCII letter of the route template or name `text` that is not part of a
// parameter or a token such as [action]. Each character has `character_size` bytes.
std::optional<std::size_t> find_literal_letter(Bytes text, std::size_t character_size) {
  std::optional<std::size_t> letter_index;
  int depth = 0;
  for (std::size_t index = 0; index + character_size <= text.size(); index += character_size) {
    const char character = character_size == 1 || text[index + 1] == 0 ? text[index] : '\0';
    depth += character == '{' || character == '[' ? 1 : character == '}' || character == ']' ? -1 : 0;
    if (depth == 0 && (character | 0x20) >= 'a' && (character | 0x20) <= 'z') {
      letter_index = index;
    }
  }
  return letter_index;
}

struct CallSite {
  std::string location;
  std::string_view name;
  Instruction instruction;
  std::vector<Instruction> constants; // The instructions that push its literal arguments.
  bool is_result_discarded = false;
};

class StartupMutator : MutationCollector {
public:
  explicit StartupMutator(Bytes file) : MutationCollector(file) {}

  MutationsByKind collect_mutations() {
    for (const Token method : m_metadata.get_rows(Table::method_def)) {
      // The generated models of migrations repeat each mapping, and would be most of the mutants.
      const std::string_view name = get_member_name(m_metadata, method);
      if (name.find("BuildTargetModel") == Bytes::npos && name.find("BuildModel") == Bytes::npos) {
        mutate_calls(method);
      }
    }
    mutate_route_attributes();
    return std::move(m_mutations);
  }

private:
  bool is_declared_in(Token method, std::string_view namespace_prefix) const {
    const Token type = get_declaring_type(m_metadata, method);
    return type && get_namespace(m_metadata, type).starts_with(namespace_prefix);
  }

  std::string_view get_declaring_type_name(Token method) const {
    const Token type = get_declaring_type(m_metadata, method);
    return type ? get_type_name(m_metadata, type) : "";
  }

  Bytes get_signature(Token method) const {
    method = get_method_definition(m_metadata, method);
    return m_metadata.get_blob(method, method.get_table() == Table::member_ref ? column::member_ref_signature
                                                                               : column::method_signature);
  }

  // Returns how many of the first two types in the signature of `method` are IServiceCollection.
  std::ptrdiff_t count_service_collections(Token method) const {
    std::vector<Token> types = read_signature(get_signature(method)).types;
    types.resize(std::min<std::size_t>(types.size(), 2));
    return std::ranges::count_if(types, [&](Token type) {
      return type.get_table() == Table::type_ref && get_type_name(m_metadata, type) == "IServiceCollection";
    });
  }

  // Returns the other MemberRefs that have the signature of `method` and satisfy `is_alternative`.
  template <typename Predicate>
  std::vector<Token> find_alternatives(Token method, const Predicate& is_alternative) const {
    std::vector<Token> alternatives;
    for (const Token row : m_metadata.get_rows(Table::member_ref)) {
      if (row != method && get_signature(row) == get_signature(method) && is_alternative(row)) {
        alternatives.push_back(row);
      }
    }
    return alternatives;
  }

  void mutate_calls(Token method) {
    set_owner_method(method);
    const MethodBody body = read_body(m_image, method).value_or(MethodBody());
    const std::vector<FlowNode> nodes = build_data_flow(m_metadata, body);
    for (const FlowNode& node : nodes) {
      const Instruction& instruction = node.instruction;
      if (instruction.opcode != opcode::call && instruction.opcode != opcode::callvirt) {
        continue;
      }
      const std::ptrdiff_t offset = instruction.bytes.data() - body.code.data();
      CallSite call{describe_instruction(method, offset), get_member_name(m_metadata, instruction.token),
                    instruction};
      call.is_result_discarded =
          body.code.substr(offset + instruction.bytes.size()).starts_with(static_cast<char>(opcode::pop));
      for (const Producers& operand : node.operands) {
        if (operand.size() == 1 && nodes[operand[0]].instruction.opcode >= opcode::ldc_i4_0 &&
            (nodes[operand[0]].instruction.opcode <= opcode::ldc_i4 ||
             nodes[operand[0]].instruction.opcode == opcode::ldstr)) {
          call.constants.push_back(nodes[operand[0]].instruction);
        }
      }
      mutate_registration(call);
      mutate_route(call);
      mutate_mapping(call);
    }
  }

  void mutate_registration(const CallSite& call) {
    const Token method = call.instruction.token;
    if (std::ranges::none_of(k_registration_prefixes,
                             [&](std::string_view prefix) { return call.name.starts_with(prefix); }) ||
        read_call_signature(m_metadata, method).has_this) {
      return;
    }
    if (const std::ptrdiff_t collection_count = count_service_collections(method); collection_count > 0) {
      add_removal("registration", call, collection_count == 2);
    }
  }

  void mutate_route(const CallSite& call) {
    const Token method = call.instruction.token;
    if (!call.name.starts_with("Map") || call.name.starts_with("MapFallback") ||
        call.name == "MapStaticAssets" || !is_declared_in(method, "Microsoft.AspNetCore.Builder")) {
      return;
    }
    if (contains_name(k_verb_methods, call.name)) {
      for (const Token verb : find_alternatives(method, [&](Token row) {
             return contains_name(k_verb_methods, get_member_name(m_metadata, row));
           })) {
        add_operand_mutation(
            "route",
            fmt::format("{}: {} becomes {}", call.location, call.name, get_member_name(m_metadata, verb)),
            call.instruction, verb);
      }
    }
    // The name of a conventional route precedes its template.
    const std::size_t template_index = call.name.ends_with("ControllerRoute") ? 1 : 0;
    if (template_index >= call.constants.size() || call.constants[template_index].opcode != opcode::ldstr) {
      return;
    }
    const Instruction& route = call.constants[template_index];
    add_literal_change("route", fmt::format("{}: the template of {} changes", call.location, call.name),
                       route);
    if (const Token previous = std::exchange(m_previous_templates[call.name], route.token);
        previous && previous != route.token) {
      add_operand_mutation("route",
                           fmt::format("{}: {} duplicates the previous route", call.location, call.name),
                           route, previous);
    }
  }

  void mutate_mapping(const CallSite& call) {
    const bool returns_receiver = contains_name(k_chained_mapping_methods, call.name);
    if (!(returns_receiver || contains_name(k_final_mapping_methods, call.name)) ||
        !is_declared_in(call.instruction.token, "Microsoft.EntityFrameworkCore")) {
      return;
    }
    add_removal("mapping", call, returns_receiver);
    if (call.constants.empty()) {
      return;
    }
    const Instruction& argument = call.constants.front();
    const std::string location = fmt::format("{}: the argument of {} changes", call.location, call.name);
    if (argument.opcode == opcode::ldstr) {
      add_literal_change("mapping", location, argument);
    } else {
      const std::uint16_t constant =
          argument.opcode == opcode::ldc_i4_1 ? opcode::ldc_i4_0 : opcode::ldc_i4_1;
      add_mutation("mapping", location, argument.bytes,
                   static_cast<char>(constant) + std::string(argument.bytes.size() - 1, '\0'));
    }
  }

  void mutate_route_attributes() {
    // The last attribute of each constructor on the actions of each controller, or on any controller.
    std::map<std::pair<Token, Token>, Token> previous_attributes;
    for (const Token row : m_metadata.get_rows(Table::custom_attribute)) {
      const Token constructor = m_metadata.get_token(row, column::attribute_constructor);
      const std::string_view name = get_declaring_type_name(constructor);
      if (!(name == "RouteAttribute" || contains_name(k_verb_attributes, name)) ||
          !is_declared_in(constructor, "Microsoft.AspNetCore")) {
        continue;
      }
      const Token parent = m_metadata.get_token(row, column::attribute_parent);
      set_owner_type(parent);
      const std::string location = fmt::format("{} on {}", name, describe_row(parent));
      if (name != "RouteAttribute") {
        mutate_verb_attribute(row, constructor, location);
      }
      // The template follows the two-byte prolog. A length of 0xFF denotes null.
      Cursor value(m_metadata.get_blob(row, column::attribute_value), 2);
      if (count_parameters(get_signature(constructor)) == 0 || value.get_remaining().starts_with('\xFF')) {
        continue;
      }
      add_letter_change("route", location + ": the template changes", value.read_blob(), 1);
      const Token controller =
          parent.get_table() == Table::method_def ? get_declaring_type(m_metadata, parent) : Token();
      const Token previous = std::exchange(previous_attributes[{controller, constructor}], row);
      if (previous && m_metadata.get_blob(previous, column::attribute_value) !=
                          m_metadata.get_blob(row, column::attribute_value)) {
        add_cell_mutation("route", location + " duplicates the previous route", row, column::attribute_value,
                          m_metadata.get_number(previous, column::attribute_value));
      }
    }
  }

  void mutate_verb_attribute(Token row, Token constructor, const std::string& location) {
    const auto is_verb_constructor = [&](Token member) {
      return get_member_name(m_metadata, member) == ".ctor" &&
             contains_name(k_verb_attributes, get_declaring_type_name(member));
    };
    for (const Token verb : find_alternatives(constructor, is_verb_constructor)) {
      // The coded index CustomAttributeType has the three-bit tag 3 for a MemberRef.
      add_cell_mutation("route", fmt::format("{} becomes {}", location, get_declaring_type_name(verb)), row,
                        column::attribute_constructor, verb.get_row() << 3U | 3U);
    }
  }

  // Adds a mutation that replaces `call` by instructions that pop its arguments. If the method returns a
  // value, the first argument substitutes for it.
  void add_removal(const char* kind, const CallSite& call, bool returns_receiver) {
    const CallSignature signature = read_call_signature(m_metadata, call.instruction.token);
    const std::size_t argument_count = signature.parameter_count + (signature.has_this ? 1 : 0);
    if (argument_count == 0 || argument_count > call.instruction.bytes.size() ||
        (signature.returns_value && !returns_receiver && !call.is_result_discarded)) {
      return;
    }
    std::string code(argument_count - (signature.returns_value ? 1 : 0), static_cast<char>(opcode::pop));
    code.resize(call.instruction.bytes.size(), '\0');
    add_mutation(kind, fmt::format("{}: {} is removed", call.location, call.name), call.instruction.bytes,
                 code);
  }

  void add_operand_mutation(const char* kind, std::string location, const Instruction& instruction,
                            Token operand) {
    std::string bytes;
    append_bytes(bytes, operand.value);
    add_mutation(kind, std::move(location), instruction.bytes.substr(1), std::move(bytes));
  }

  // The compiler stores equal literals once, so the mutation changes all of them, as an edit of a constant
  // does.
  void add_literal_change(const char* kind, std::string location, const Instruction& load) {
    add_letter_change(kind, std::move(location), m_metadata.get_user_string(load.token), sizeof(char16_t));
  }

  void add_letter_change(const char* kind, std::string location, Bytes text, std::size_t character_size) {
    if (const std::optional<std::size_t> index = find_literal_letter(text, character_size)) {
      add_mutation(kind, std::move(location), text.substr(*index), (text[*index] | 0x20) == 'q' ? "x" : "q");
    }
  }

  std::map<std::string_view, Token> m_previous_templates; // By the name of the Map method.
};

} // namespace

MutationsByKind find_startup_mutations(std::string_view assembly_bytes) {
  return StartupMutator(assembly_bytes).collect_mutations();
}

} // namespace td::audit
