#include "mutation_collector.hpp"
#include "td/assembly/blocks.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::audit {

using namespace assembly;

namespace {

constexpr char k_ldnull = 0x14;
constexpr char k_throw = 0x7A;

class AssemblyMutator : MutationCollector {
public:
  explicit AssemblyMutator(Bytes file) : MutationCollector(file) {}

  MutationsByKind collect_code_mutations() {
    for (const Token method : m_metadata.get_rows(Table::method_def)) {
      if (const std::optional<MethodBody> body = read_body(m_image, method)) {
        set_owner_method(method);
        mutate_method_entry(method, *body);
        for (Cursor code(body->code); !code.is_at_end();) {
          const Instruction instruction = read_instruction(code);
          mutate_instruction(instruction,
                             describe_instruction(method, instruction.bytes.data() - body->code.data()));
        }
      }
    }
    return std::move(m_mutations);
  }

  MutationsByKind collect_metadata_mutations() {
    mutate_attributes();
    mutate_constants();
    mutate_members();
    set_owner_type(Token());
    for (const Token row : m_metadata.get_rows(Table::manifest_resource)) {
      // The last bytes of a .resources file are part of a value.
      if (const Bytes bytes = m_image.get_resource(row); bytes.size() > 2) {
        add_bit_flip("resource", std::string(m_metadata.get_string(row, column::resource_name)),
                     bytes.substr(bytes.size() - 2));
        add_bit_flip("resource", std::string(m_metadata.get_string(row, column::resource_name)),
                     bytes.substr(bytes.size() / 2));
      }
    }
    return std::move(m_mutations);
  }

private:
  // Adds a mutation that removes the first character of the name in `column` of `row`, by incrementing its
  // string heap index.
  void add_rename(const char* kind, Token row, Column column) {
    if (const std::string_view name = m_metadata.get_string(row, column); name.size() > 1 && name[0] > '<') {
      set_owner_type(row);
      add_cell_mutation(kind, describe_row(row), row, column, m_metadata.get_number(row, column) + 1);
    }
  }

  // Adds mutations that replace the first instructions of `body` by a throw or a return. The remaining
  // instructions become unreachable.
  void mutate_method_entry(Token method, const MethodBody& body) {
    const Bytes first_block = split_into_blocks(body).front().code;
    Cursor code(first_block);
    while (!code.is_at_end() && first_block.size() - code.get_remaining().size() < 2) {
      read_instruction(code);
    }
    const std::size_t size = first_block.size() - code.get_remaining().size();
    if (size < 2 || std::ranges::any_of(
                        body.clauses, [](const ExceptionClause& clause) { return clause.try_offset == 0; })) {
      return;
    }
    const auto encode_padded = [&](char first_opcode, char second_opcode) {
      return std::string{first_opcode, second_opcode} + std::string(size - 2, '\0');
    };
    add_mutation("throw", describe_instruction(method, 0), first_block, encode_padded(k_ldnull, k_throw));
    Cursor signature(m_metadata.get_blob(method, column::method_signature));
    if ((signature.read_u8() & 0x10) != 0) {
      signature.read_compressed();
    }
    signature.read_compressed();
    if (const std::uint8_t return_type = signature.read_u8();
        return_type == element::boolean || return_type == element::int32) {
      add_mutation("return", describe_instruction(method, 0), first_block,
                   encode_padded(opcode::ldc_i4_0, opcode::ret));
    } else if (return_type == element::string || return_type == 0x12 ||
               return_type == 0x1C) { // A class, or object.
      add_mutation("return", describe_instruction(method, 0), first_block,
                   encode_padded(k_ldnull, opcode::ret));
    }
  }

  void mutate_instruction(const Instruction& instruction, const std::string& location) {
    // The index of the inverse of each of brfalse, brtrue, beq, bge, bgt, ble, blt, bne.un, bge.un, bgt.un,
    // ble.un and blt.un.
    constexpr std::array k_inverse_branches{1, 0, 7, 6, 5, 4, 3, 2, 11, 10, 9, 8};
    const std::uint16_t code = instruction.opcode;
    if (const auto index = static_cast<std::size_t>(instruction.get_long_opcode() - opcode::br - 1);
        index < k_inverse_branches.size()) {
      add_mutation("branch", location, instruction.bytes,
                   {static_cast<char>(code - index + k_inverse_branches[index])});
    } else if (code >= opcode::ldc_i4_m1 && code <= opcode::ldc_i4_8) {
      add_mutation("number", location, instruction.bytes,
                   {static_cast<char>(code == opcode::ldc_i4_0    ? code + 1
                                      : code == opcode::ldc_i4_m1 ? code + 1
                                                                  : code - 1)});
    } else if (code == opcode::ldc_i4_s || code == opcode::ldc_i4) {
      add_bit_flip("number", location, instruction.bytes.substr(1));
    } else if (code == opcode::ldstr && !m_metadata.get_user_string(instruction.token).empty()) {
      add_bit_flip("string", location, m_metadata.get_user_string(instruction.token));
    }
  }

  // Adds mutations that change an attribute's argument, or replace an attribute without arguments by
  // CompilerGeneratedAttribute. Attributes that compilers emit are excluded.
  void mutate_attributes() {
    std::optional<std::uint32_t> inert_constructor;
    for (const Token row : m_metadata.get_rows(Table::custom_attribute)) {
      const Token type =
          get_declaring_type(m_metadata, m_metadata.get_token(row, column::attribute_constructor));
      const std::string_view namespace_name = get_namespace(m_metadata, type);
      if (get_type_name(m_metadata, type) == "CompilerGeneratedAttribute") {
        inert_constructor = m_metadata.get_number(row, column::attribute_constructor);
      }
      if (namespace_name.starts_with("System.Runtime.CompilerServices") ||
          namespace_name.starts_with("System.Diagnostics")) {
        continue;
      }
      set_owner_type(m_metadata.get_token(row, column::attribute_parent));
      const std::string location =
          fmt::format("{} on {}", get_type_name(m_metadata, type),
                      describe_row(m_metadata.get_token(row, column::attribute_parent)));
      if (const Bytes value = m_metadata.get_blob(row, column::attribute_value); value.size() > 5) {
        add_bit_flip("attribute", location, value.substr(value.size() - 3));
      } else if (value.size() == 4 && inert_constructor && !namespace_name.starts_with("Xunit") &&
                 !namespace_name.starts_with("NUnit")) {
        add_cell_mutation("attribute", location, row, column::attribute_constructor, *inert_constructor);
      }
    }
  }

  // Adds mutations of enum values, constants and default arguments.
  void mutate_constants() {
    for (const Token row : m_metadata.get_rows(Table::constant)) {
      const Bytes value = m_metadata.get_blob(row, column::constant_value);
      if (!value.empty() && m_metadata.get_number(row, column::constant_type) <= element::string) {
        set_owner_type(m_metadata.get_token(row, column::constant_parent));
        add_bit_flip("constant", describe_row(m_metadata.get_token(row, column::constant_parent)), value);
      }
    }
  }

  void mutate_members() {
    for (const Token row : m_metadata.get_rows(Table::property)) {
      add_rename("name", row, column::property_name);
    }
    for (const Token row : m_metadata.get_rows(Table::field)) {
      if ((m_metadata.get_number(row, column::field_flags) & flag::member_access) == flag::member_public) {
        add_rename("name", row, column::field_name);
      }
    }
    for (const Token row : m_metadata.get_rows(Table::method_def)) {
      const std::uint32_t flags = m_metadata.get_number(row, column::method_flags);
      for (const Token parameter : get_member_name(m_metadata, row) == ".ctor"
                                       ? m_metadata.get_list(row, column::method_params)
                                       : Rows()) {
        add_rename("name", parameter, column::param_name);
      }
      if ((flags & flag::method_virtual) != 0) {
        add_rename("override", row, column::method_name);
      } else if ((flags & flag::member_access) == flag::member_public &&
                 m_metadata.find_rows(column::attribute_parent, row).empty()) {
        set_owner_type(row);
        add_cell_mutation("visibility", describe_row(row), row, column::method_flags,
                          (flags & ~flag::member_access) | 1);
      }
    }
  }
};

} // namespace

MutationsByKind find_code_mutations(std::string_view assembly_bytes) {
  return AssemblyMutator(assembly_bytes).collect_code_mutations();
}

MutationsByKind find_metadata_mutations(std::string_view assembly_bytes) {
  return AssemblyMutator(assembly_bytes).collect_metadata_mutations();
}

} // namespace td::audit
