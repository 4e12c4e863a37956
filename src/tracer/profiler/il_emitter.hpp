#pragma once

#include "runtime.hpp"
#include "td/assembly/image.hpp"

namespace td::tracer {

// Appends the one-byte opcode `operation` to `code`, followed by `token` unless that is null.
void emit_instruction(std::string& code, std::uint16_t operation, assembly::Token token = {});

// Appends IL to `code` that pushes `pointer` as a native integer.
void emit_pointer(std::string& code, const void* pointer);

// Makes `method` of `module`, whose file is `image`, start with the IL `prologue`. Returns false if the
// runtime rejects the new body.
bool insert_prologue(ModuleId module, const assembly::Image& image, assembly::Token method,
                     const std::string& prologue);

} // namespace td::tracer
