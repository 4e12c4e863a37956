#include "td/assembly/il.hpp"

#include <algorithm>
#include <array>

namespace td::assembly {

namespace {

// The enumerators up to `eight` equal the size of the operand in bytes.
enum class Operand : std::uint8_t { none = 0, one = 1, two = 2, four = 4, eight = 8, token, jump_table };

// The index is the last byte of the opcode, plus 256 for two-byte opcodes.
constexpr std::array<Operand, 512> k_operands = [] {
  std::array<Operand, 512> operands{};
  const auto set_range = [&](Operand operand, std::size_t first, std::size_t last) {
    for (std::size_t index = first; index <= last; ++index) {
      operands[index] = operand;
    }
  };
  const auto set_elements = [&](Operand operand, std::initializer_list<std::size_t> indexes) {
    for (const std::size_t index : indexes) {
      operands[index] = operand;
    }
  };
  set_range(Operand::one, 0x0E, 0x13); // Short arguments and locals.
  set_range(Operand::one, 0x2B, 0x37); // Short branches.
  set_elements(Operand::one, {0x1F, 0xDE, 0x112, 0x119});
  set_range(Operand::two, 0x109, 0x10E);
  set_range(Operand::four, 0x38, 0x44);
  set_elements(Operand::four, {0x20, 0x22, 0xDD});
  set_elements(Operand::eight, {0x21, 0x23});
  set_elements(Operand::jump_table, {0x45});
  set_range(Operand::token, 0x27, 0x29); // jmp to calli.
  set_range(Operand::token, 0x6F, 0x75); // callvirt to isinst.
  set_range(Operand::token, 0x7B, 0x81); // ldfld to stobj.
  set_elements(Operand::token, {0x79, 0x8C, 0x8D, 0x8F, 0xA3, 0xA4, 0xA5, 0xC2, 0xC6, 0xD0, 0x106, 0x107,
                                0x115, 0x116, 0x11C});
  return operands;
}();

constexpr std::uint16_t k_fat_header = 0x3003;
constexpr std::uint16_t k_more_sections = 0x8;
constexpr std::uint16_t k_init_locals = 0x10;
constexpr std::uint8_t k_exception_section = 0x1;
constexpr std::uint8_t k_fat_section = 0x40;

std::vector<ExceptionClause> read_clauses(Cursor& cursor) {
  const std::uint32_t header = cursor.read_u32();
  const bool is_fat = (header & k_fat_section) != 0;
  std::vector<ExceptionClause> clauses;
  for (std::uint32_t count = is_fat ? (header >> 8) / 24 : (header >> 8 & 0xFF) / 12; count > 0; --count) {
    clauses.push_back(is_fat ? cursor.read<ExceptionClause>()
                             : ExceptionClause{cursor.read_u16(), cursor.read_u16(), cursor.read_u8(),
                                               cursor.read_u16(), cursor.read_u8(), cursor.read_u32()});
  }
  return clauses;
}

} // namespace

std::uint16_t Instruction::get_long_opcode() const {
  if (!is_short_branch()) {
    return opcode;
  }
  return opcode == opcode::leave + 1 ? opcode::leave : opcode + 13;
}

bool Instruction::can_fall_through() const {
  // These are jmp, ret, br, throw, endfinally, leave, endfilter and rethrow.
  constexpr std::array<std::uint16_t, 8> k_terminators{0x27, opcode::ret,   opcode::br, 0x7A,
                                                       0xDC, opcode::leave, 0xFE11,     0xFE1A};
  return std::ranges::find(k_terminators, get_long_opcode()) == k_terminators.end();
}

std::vector<std::int32_t> Instruction::get_jump_offsets() const {
  if (is_short_branch()) {
    return {Cursor(bytes, 1).read<std::int8_t>()};
  }
  std::vector<std::int32_t> offsets;
  if (is_branch() || opcode == opcode::jump_table) {
    for (Cursor operand(bytes, is_branch() ? 1 : 5); !operand.is_at_end();) {
      offsets.push_back(operand.read<std::int32_t>());
    }
  }
  return offsets;
}

Instruction read_instruction(Cursor& code) {
  const Bytes start = code.get_remaining();
  Instruction instruction{.opcode = code.read_u8()};
  if (instruction.opcode == 0xFE) {
    instruction.opcode = 0xFE00 | code.read_u8();
  }
  switch (const Operand operand =
              k_operands[(instruction.opcode & 0xFF) + (instruction.opcode > 0xFF ? 256 : 0)]) {
  case Operand::token:
    instruction.token = Token(code.read_u32());
    break;
  case Operand::jump_table:
    code.read_bytes(std::uint64_t{code.read_u32()} * 4);
    break;
  default:
    code.read_bytes(static_cast<std::size_t>(operand));
  }
  instruction.bytes = start.substr(0, start.size() - code.get_remaining().size());
  return instruction;
}

std::optional<LocalAccess> decode_local_access(const Instruction& instruction) {
  const std::uint16_t code = instruction.opcode;
  if (code >= 0x06 && code <= 0x0D) {
    return LocalAccess{code < 0x0A ? LocalAccess::Action::load : LocalAccess::Action::store,
                       (code - 0x06U) % 4};
  }
  if (code >= 0x11 && code <= 0x13) {
    return LocalAccess{static_cast<LocalAccess::Action>(code - 0x11), Cursor(instruction.bytes, 1).read_u8()};
  }
  if (code >= 0xFE0C && code <= 0xFE0E) {
    return LocalAccess{static_cast<LocalAccess::Action>(code - 0xFE0C),
                       Cursor(instruction.bytes, 2).read_u16()};
  }
  return std::nullopt;
}

MethodBody read_method_body(Bytes bytes) {
  if (const std::uint8_t first = Cursor(bytes).read_u8(); (first & 3) == 2) {
    return {.code = slice_bytes(bytes, 1, first >> 2)};
  }
  Cursor header(bytes);
  const std::uint16_t flags = header.read_u16();
  MethodBody body{.max_stack = header.read_u16(), .zeroes_locals = (flags & k_init_locals) != 0};
  const std::uint32_t size = header.read_u32();
  body.locals = Token(header.read_u32());
  Cursor content(bytes, std::size_t{4} * (flags >> 12));
  body.code = content.read_bytes(size);
  if ((flags & k_more_sections) != 0) {
    content.read_bytes(-size % 4);
    body.clauses = read_clauses(content);
  }
  return body;
}

std::vector<Token> list_tokens(const MethodBody& body) {
  std::vector<Token> tokens{body.locals};
  for (const ExceptionClause& clause : body.clauses) {
    tokens.push_back(clause.is_catch() ? Token(clause.class_or_filter) : Token());
  }
  for (Cursor code(body.code); !code.is_at_end();) {
    tokens.push_back(read_instruction(code).token);
  }
  std::erase_if(tokens, [](Token token) { return !token || token.get_table() == Table::user_string; });
  return tokens;
}

std::string write_method_body(const MethodBody& body) {
  std::string bytes;
  append_bytes<std::uint16_t>(bytes, k_fat_header | (body.zeroes_locals ? k_init_locals : 0) |
                                         (body.clauses.empty() ? 0 : k_more_sections));
  append_bytes(bytes, body.max_stack);
  append_bytes(bytes, static_cast<std::uint32_t>(body.code.size()));
  append_bytes(bytes, body.locals.value);
  bytes.append(body.code);
  if (!body.clauses.empty()) {
    bytes.resize((bytes.size() + 3) / 4 * 4);
    const auto size = static_cast<std::uint32_t>(4 + body.clauses.size() * sizeof(ExceptionClause));
    append_bytes<std::uint32_t>(bytes, size << 8 | k_fat_section | k_exception_section);
    for (const ExceptionClause& clause : body.clauses) {
      append_bytes(bytes, clause);
    }
  }
  return bytes;
}

} // namespace td::assembly
