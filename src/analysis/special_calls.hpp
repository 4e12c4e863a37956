#pragma once

#include "imports.hpp"

namespace td::analysis {

// Returns true if a P/Invoke of `function` in `library` reads a file or a variable, lists a directory, starts
// a program or connects. A P/Invoke binds to the C library directly, and so bypasses the tracer's wrappers.
bool is_untraced_import(std::string_view library, std::string_view function);

// Returns true if `method` of `type` resolves a metadata token.
bool is_token_resolver(const Metadata& metadata, Token type, std::string_view method);

// Returns true if `method` of `type` is a test framework's property that may expose an assembly's version.
bool is_framework_query(FrameworkTraitsList frameworks, const Metadata& metadata, Token type,
                        std::string_view method);

} // namespace td::analysis
