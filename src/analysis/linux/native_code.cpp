#include "td/analysis/native_code.hpp"

#include "td/assembly/cursor.hpp"
#include "td/base/error.hpp"
#include "td/trace_log/linux/system_calls.hpp"

#include <Zydis/Zydis.h>
#include <elf.h>

#include <optional>

namespace td::analysis {

namespace {

// x86 decoding synchronizes within a few instructions, whichever byte it starts from.
constexpr std::size_t k_decoding_lead = 128;

// Returns the value of rax after `instruction`, given the `value` before it. std::nullopt means unknown.
std::optional<long> track_rax(const ZydisDecodedInstruction& instruction, const ZydisDecodedOperand* operands,
                              std::optional<long> value) {
  const ZydisInstructionCategory category = instruction.meta.category;
  if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET ||
      category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_SYSCALL) {
    return std::nullopt;
  }
  for (std::size_t index = 0; index < instruction.operand_count; ++index) {
    const ZydisDecodedOperand& operand = operands[index];
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 &&
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value) ==
            ZYDIS_REGISTER_RAX) {
      const bool is_constant =
          instruction.mnemonic == ZYDIS_MNEMONIC_MOV && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
      return is_constant ? std::optional<long>(operands[1].imm.value.s) : std::nullopt;
    }
  }
  return value;
}

// Returns true if the two bytes at `offset` of `code` are an instruction, and its number may be a traced one.
bool is_raw_system_call(std::string_view code, std::size_t offset) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::optional<long> number;
  std::size_t next = offset - std::min(offset, k_decoding_lead);
  while (next < offset) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const bool is_valid = ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, &code[next], code.size() - next, &instruction, operands));
    number = is_valid ? track_rax(instruction, operands, number) : std::nullopt;
    next += is_valid ? instruction.length : 1;
  }
  return next == offset && (!number || trace_log::is_traced_system_call(*number));
}

} // namespace

bool contains_raw_system_call(std::string_view bytes) {
  constexpr std::string_view k_syscall = "\x0F\x05";
  const auto header = assembly::Cursor(bytes).read<Elf64_Ehdr>();
  if (!bytes.starts_with(ELFMAG) || header.e_machine != EM_X86_64) {
    throw Error("a native binary is not an x86-64 ELF file");
  }
  assembly::Cursor segments(bytes, header.e_phoff);
  std::size_t code_size = 0;
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = segments.read<Elf64_Phdr>();
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) {
      continue;
    }
    const std::string_view code = assembly::slice_bytes(bytes, segment.p_offset, segment.p_filesz);
    code_size += code.size();
    if (code_size > bytes.size()) {
      throw Error("the executable segments of a native binary overlap");
    }
    for (std::size_t offset = code.find(k_syscall); offset != std::string_view::npos;
         offset = code.find(k_syscall, offset + 1)) {
      if (is_raw_system_call(code, offset)) {
        return true;
      }
    }
  }
  return false;
}

} // namespace td::analysis
