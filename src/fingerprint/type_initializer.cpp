#include "td/fingerprint/type_initializer.hpp"

#include "il_checksum.hpp"

#include <algorithm>
#include <span>

namespace td::fingerprint {

namespace {

namespace opcode = assembly::opcode;
using assembly::Instruction;

constexpr std::uint16_t k_ldc_r8 = 0x23;
constexpr std::uint16_t k_conv_i8 = 0x6A;
constexpr std::uint16_t k_conv_u8 = 0x6E;
constexpr std::uint16_t k_newarr = 0x8D;
constexpr std::uint16_t k_stelem_i = 0x9B;
constexpr std::uint16_t k_stelem_ref = 0xA2;
constexpr std::uint16_t k_localloc = 0xFE0F;
// The allocation of a larger array may fail.
constexpr std::uint32_t k_max_array_length = 1 << 16;

constexpr std::string_view k_element_types[] = {
    "System.Boolean", "System.Byte",   "System.Char",  "System.Double", "System.Int16",
    "System.Int32",   "System.Int64",  "System.SByte", "System.Single", "System.String",
    "System.UInt16",  "System.UInt32", "System.UInt64"};
// The members of .NET that yield a value without arguments or side effects.
constexpr std::string_view k_pure_members[] = {"System.Array.Empty",
                                               "System.Collections.Concurrent.ConcurrentDictionary`2..ctor",
                                               "System.Collections.Generic.Dictionary`2..ctor",
                                               "System.Collections.Generic.HashSet`1..ctor",
                                               "System.Collections.Generic.List`1..ctor",
                                               "System.Object..ctor",
                                               "System.String.Empty",
                                               "System.Threading.Lock..ctor"};

// Matches a pure initializer at the start of a sequence of instructions. Each `accept` method consumes what
// it matches. After a false result only accept_opcode and accept_constant leave the position unchanged.
class InitializerMatcher {
public:
  InitializerMatcher(const Metadata& metadata, std::span<const Instruction> instructions)
      : m_metadata(metadata), m_instructions(instructions) {}

  // Returns the number of instructions up to and including the store, or 0 if they do not match.
  std::size_t match_initializer() {
    const bool has_value = m_instructions.size() > 1 && m_instructions[1].opcode == k_newarr
                               ? accept_array()
                               : accept_constant() || accept_pure_member();
    return has_value && accept_opcode(opcode::stsfld) ? m_position : 0;
  }

private:
  const Instruction& get_accepted() const { return m_instructions[m_position - 1]; }

  bool accept_opcode_range(std::uint16_t first, std::uint16_t last) {
    const bool matches = m_position < m_instructions.size() && m_instructions[m_position].opcode >= first &&
                         m_instructions[m_position].opcode <= last;
    m_position += matches ? 1 : 0;
    return matches;
  }

  bool accept_opcode(std::uint16_t code) { return accept_opcode_range(code, code); }

  bool accept_constant() {
    if (!accept_opcode_range(opcode::ldnull, k_ldc_r8)) {
      return accept_opcode(opcode::ldstr);
    }
    if (!accept_opcode(k_conv_i8)) {
      accept_opcode(k_conv_u8);
    }
    return true;
  }

  // Accepts an integer constant that is not negative and is less than `limit`, and returns it.
  std::optional<std::uint32_t> accept_index(std::uint32_t limit) {
    if (!accept_opcode_range(opcode::ldc_i4_0, opcode::ldc_i4)) {
      return std::nullopt;
    }
    const std::uint16_t code = get_accepted().opcode;
    assembly::Cursor operand(get_accepted().bytes, 1);
    const std::uint32_t value = code == opcode::ldc_i4 ? operand.read_u32()
                                : code == opcode::ldc_i4_s
                                    ? static_cast<std::uint32_t>(static_cast<std::int8_t>(operand.read_u8()))
                                    : static_cast<std::uint32_t>(code - opcode::ldc_i4_0);
    return value < limit ? std::optional(value) : std::nullopt;
  }

  // Returns the full name of `type` if it is a reference to a type of .NET, and an empty string otherwise.
  std::string get_system_type_name(Token type) const {
    const Token scope = type && type.get_table() == Table::type_ref
                            ? m_metadata.get_token(type, column::type_ref_scope)
                            : Token();
    const std::string_view name = scope.get_table() == Table::assembly_ref
                                      ? m_metadata.get_string(scope, column::assembly_ref_name)
                                      : "";
    return name.starts_with("System.") || name == "netstandard" || name == "mscorlib"
               ? get_full_name(m_metadata, type)
               : "";
  }

  // Returns "TYPE.MEMBER" for the operand of the last accepted instruction. TYPE is empty unless it is
  // .NET's.
  std::string get_accepted_member_name() const {
    const Token member = get_accepted().token;
    return get_system_type_name(get_declaring_type(m_metadata, member)) + "." +
           std::string(get_member_name(m_metadata, member));
  }

  bool accept_pure_member() {
    if (!(accept_opcode(opcode::newobj) || accept_opcode(opcode::call) || accept_opcode(opcode::ldsfld)) ||
        std::ranges::count(k_pure_members, get_accepted_member_name()) == 0) {
      return false;
    }
    const Token member = get_accepted().token;
    // A type argument other than a primitive type may fail to load.
    bool has_type_argument = false;
    for_each_type(m_metadata, member, [&](Token type) {
      has_type_argument = has_type_argument || type != get_declaring_type(m_metadata, member);
    });
    const Bytes signature =
        m_metadata.get_blob(get_method_definition(m_metadata, member), column::member_ref_signature);
    const bool is_constructor = get_member_name(m_metadata, member) == ".ctor";
    return !has_type_argument && is_constructor == (get_accepted().opcode == opcode::newobj) &&
           (get_accepted().opcode == opcode::ldsfld || assembly::count_parameters(signature) == 0);
  }

  bool accept_array() {
    const std::optional<std::uint32_t> length = accept_index(k_max_array_length);
    if (!length || !accept_opcode(k_newarr) ||
        std::ranges::count(k_element_types, get_system_type_name(get_accepted().token)) == 0) {
      return false;
    }
    while (accept_opcode(opcode::dup)) {
      const bool is_pure =
          accept_opcode(opcode::ldtoken)
              ? accept_opcode(opcode::call) &&
                    get_accepted_member_name() ==
                        "System.Runtime.CompilerServices.RuntimeHelpers.InitializeArray"
              : accept_index(*length) && accept_constant() && accept_opcode_range(k_stelem_i, k_stelem_ref);
      if (!is_pure) {
        return false;
      }
    }
    return true;
  }

  const Metadata& m_metadata;
  std::span<const Instruction> m_instructions;
  std::size_t m_position = 0;
};

std::optional<assembly::MethodBody> read_type_initializer(const assembly::Image& image, Token type) {
  for (const Token method : image.get_metadata().get_list(type, column::type_methods)) {
    if (get_member_name(image.get_metadata(), method) == ".cctor") {
      return read_body(image, method);
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<TypeInitializer> split_type_initializer(const assembly::Image& image, TokenHasher& tokens,
                                                      Token type) {
  const Metadata& metadata = image.get_metadata();
  std::optional<assembly::MethodBody> body = read_type_initializer(image, type);
  if (!body || !body->clauses.empty() || assembly::split_into_blocks(*body).size() != 1) {
    return std::nullopt;
  }
  std::vector<Instruction> instructions;
  for (assembly::Cursor code(body->code); !code.is_at_end();) {
    instructions.push_back(assembly::read_instruction(code));
  }
  // A single block can still be a loop.
  if (instructions.back().is_branch() || instructions.back().opcode == opcode::jump_table) {
    return std::nullopt;
  }
  TypeInitializer initializer;
  std::string impure_code;
  for (std::span<const Instruction> rest = instructions; !rest.empty();) {
    const std::size_t count = InitializerMatcher(metadata, rest).match_initializer();
    // A store to a field of another type runs its initializer. A generic type stores through a MemberRef,
    // which may name another instantiation.
    const Token field = count == 0 ? Token() : rest[count - 1].token;
    if (field.get_table() != Table::field || get_declaring_type(metadata, field) != type ||
        tokens.is_numbered(field)) {
      impure_code += rest.front().bytes;
      rest = rest.subspan(1);
      continue;
    }
    std::string pure_code;
    for (const Instruction& instruction : rest.first(count)) {
      pure_code += instruction.bytes;
    }
    Hash& hash = initializer.pure_hashes[get_member_name(metadata, field)];
    hash = Hasher()
               .add(hash)
               .add(impure_code.size())
               .add(hash_method_body(tokens, {.code = pure_code}))
               .finish();
    rest = rest.subspan(count);
  }
  body->code = impure_code;
  // The flag is also set for any body that outgrows the tiny header, and has no effect without local memory.
  body->zeroes_locals = body->zeroes_locals && (body->locals || std::ranges::count(instructions, k_localloc,
                                                                                   &Instruction::opcode) > 0);
  initializer.impure_hash = hash_method_body(tokens, *body);
  return initializer;
}

} // namespace td::fingerprint
