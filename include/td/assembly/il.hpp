#pragma once

// Method bodies (ECMA-335 II.25.4) and their instructions (III).

#include "td/assembly/cursor.hpp"
#include "td/assembly/tables.hpp"

#include <optional>
#include <vector>

namespace td::assembly {

// Two-byte opcodes are 0xFExx.
namespace opcode {
constexpr std::uint16_t nop = 0x00;
constexpr std::uint16_t ldarg_0 = 0x02;
constexpr std::uint16_t ldarg_s = 0x0E;
constexpr std::uint16_t ldarga_s = 0x0F;
constexpr std::uint16_t ldnull = 0x14;
constexpr std::uint16_t ldc_i4_m1 = 0x15;
constexpr std::uint16_t ldc_i4_0 = 0x16;
constexpr std::uint16_t ldc_i4_1 = 0x17;
constexpr std::uint16_t ldc_i4_8 = 0x1E;
constexpr std::uint16_t ldc_i4_s = 0x1F;
constexpr std::uint16_t ldc_i4 = 0x20;
constexpr std::uint16_t ldc_i8 = 0x21;
constexpr std::uint16_t dup = 0x25;
constexpr std::uint16_t pop = 0x26;
constexpr std::uint16_t call = 0x28;
constexpr std::uint16_t calli = 0x29;
constexpr std::uint16_t ret = 0x2A;
constexpr std::uint16_t br_s = 0x2B;
constexpr std::uint16_t brfalse_s = 0x2C;
constexpr std::uint16_t br = 0x38;
constexpr std::uint16_t brtrue = 0x3A;
constexpr std::uint16_t jump_table = 0x45; // switch
constexpr std::uint16_t stind_i1 = 0x52;
constexpr std::uint16_t callvirt = 0x6F;
constexpr std::uint16_t ldstr = 0x72;
constexpr std::uint16_t newobj = 0x73;
constexpr std::uint16_t castclass = 0x74;
constexpr std::uint16_t isinst = 0x75;
constexpr std::uint16_t ldfld = 0x7B;
constexpr std::uint16_t ldflda = 0x7C;
constexpr std::uint16_t stfld = 0x7D;
constexpr std::uint16_t ldsfld = 0x7E;
constexpr std::uint16_t ldsflda = 0x7F;
constexpr std::uint16_t stsfld = 0x80;
constexpr std::uint16_t newarr = 0x8D;
constexpr std::uint16_t stelem_ref = 0xA2;
constexpr std::uint16_t ldtoken = 0xD0;
constexpr std::uint16_t conv_i = 0xD3;
constexpr std::uint16_t leave = 0xDD;
constexpr std::uint16_t ldftn = 0xFE06;
constexpr std::uint16_t ldvirtftn = 0xFE07;
} // namespace opcode

struct Instruction {
  std::uint16_t opcode = 0;
  Bytes bytes; // The opcode and operand, as a view into MethodBody::code.
  Token token; // The operand, if it is a token.

  // Returns true for a conditional or unconditional branch, including `leave` but not `switch`.
  bool is_branch() const {
    return is_short_branch() || (opcode >= 0x38 && opcode <= 0x44) || opcode == opcode::leave;
  }
  bool is_short_branch() const { return (opcode >= 0x2B && opcode <= 0x37) || opcode == opcode::leave + 1; }
  // Returns the opcode of the long form for a short branch, and `opcode` otherwise.
  std::uint16_t get_long_opcode() const;
  // Returns true if control can continue with the next instruction.
  bool can_fall_through() const;
  // Returns the branch targets, as offsets from the start of the next instruction.
  std::vector<std::int32_t> get_jump_offsets() const;
};

Instruction read_instruction(Cursor& code);

// An access to a local variable, which is the same for the short and the long instruction forms.
struct LocalAccess {
  enum class Action : std::uint8_t { load, address, store } action;
  std::uint32_t index;
};

std::optional<LocalAccess> decode_local_access(const Instruction& instruction);

struct ExceptionClause {
  std::uint32_t flags;
  std::uint32_t try_offset;
  std::uint32_t try_length;
  std::uint32_t handler_offset;
  std::uint32_t handler_length;
  std::uint32_t class_or_filter;

  bool is_catch() const { return flags == 0; }
  bool is_filter() const { return (flags & 1) != 0; }
};

struct MethodBody {
  Bytes code;
  std::uint16_t max_stack = 8;
  bool zeroes_locals = false;
  Token locals;
  std::vector<ExceptionClause> clauses;
};

// Parses the method body whose header is at the start of `bytes`. Bytes after the body are ignored.
MethodBody read_method_body(Bytes bytes);
// Serializes `body` with a fat header.
std::string write_method_body(const MethodBody& body);
// Returns the tokens in `body`: its local signature, its catch types, and its operands except string
// literals.
std::vector<Token> list_tokens(const MethodBody& body);

} // namespace td::assembly
