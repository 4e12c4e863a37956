#include "method_lookup.hpp"

#include "td/assembly/structure.hpp"

namespace td::tracer {

using namespace assembly;

bool is_static(const Metadata& metadata, Token method) {
  return (metadata.get_number(method, column::method_flags) & flag::member_static) != 0;
}

std::optional<std::uint32_t> find_argument_index(const Metadata& metadata, Token method,
                                                 std::string_view parameter) {
  for (const Token row : metadata.get_list(method, column::method_params)) {
    // The row of the return value has no name.
    if (!parameter.empty() && metadata.get_string(row, column::param_name) == parameter) {
      return metadata.get_number(row, column::param_sequence) - (is_static(metadata, method) ? 1 : 0);
    }
  }
  return std::nullopt;
}

void CallerIndex::add_callers(Rows methods) {
  const Metadata& metadata = m_image.get_metadata();
  for (const Token caller : methods) {
    for (Cursor code(read_body(m_image, caller).value_or(MethodBody()).code); !code.is_at_end();) {
      const Instruction instruction = read_instruction(code);
      const Token callee = get_method_definition(metadata, instruction.token);
      if (callee.get_table() == Table::method_def) {
        m_direct_callers[callee.value].push_back(caller);
      }
      if (instruction.opcode == opcode::callvirt) {
        m_virtual_callers[get_member_name(metadata, callee)].push_back(caller);
      }
    }
  }
}

const std::vector<Token>& CallerIndex::get_direct_callers(Token callee) {
  return m_direct_callers[callee.value];
}

std::vector<Token> CallerIndex::find_virtual_callers(Token callee) {
  const Metadata& metadata = m_image.get_metadata();
  if ((metadata.get_number(callee, column::method_flags) & flag::method_virtual) == 0) {
    return {};
  }
  const std::string_view name = get_member_name(metadata, callee);
  return m_virtual_callers[name.substr(name.rfind('.') + 1)]; // Without an interface's name.
}

} // namespace td::tracer
