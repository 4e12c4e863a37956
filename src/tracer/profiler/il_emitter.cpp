#include "il_emitter.hpp"

#include "precompiled_code.hpp"
#include "td/assembly/structure.hpp"

namespace td::tracer {

using namespace assembly;

void emit_instruction(std::string& code, std::uint16_t operation, Token token) {
  code += static_cast<char>(operation);
  if (token) {
    append_bytes(code, token.value);
  }
}

void emit_pointer(std::string& code, const void* pointer) {
  emit_instruction(code, opcode::ldc_i8);
  append_bytes(code, pointer);
  emit_instruction(code, opcode::conv_i);
}

bool insert_prologue(ModuleId module, const Image& image, Token method, const std::string& prologue) {
  const MethodBody body = read_body(image, method).value();
  const RewrittenMethod rewritten = insert_code(body, split_into_blocks(body), [&](std::size_t block) {
    return block == 0 ? prologue : std::string();
  });
  add_hooked_method({module, method.value});
  return runtime::replace_body({module, method.value}, rewritten.body);
}

} // namespace td::tracer
