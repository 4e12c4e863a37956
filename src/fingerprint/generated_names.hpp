#pragma once

#include <string>
#include <string_view>

// Classifies the names that the C#, F# and Visual Basic compilers generate. Many contain an ordinal or a line
// number, which changes with an edit elsewhere in the file.
namespace td::fingerprint::generated {

bool is_type(std::string_view name);
// Returns true if `name` is a closure or state machine, and not a helper type that a type or assembly shares.
bool is_numbered_type(std::string_view name);
// Returns true if `name` is a C# or Visual Basic closure, which stores captured variables.
bool is_closure(std::string_view name);
bool is_anonymous_type(std::string_view name);
// Returns true if `name` is a lambda or a local function.
bool is_numbered_method(std::string_view name);
// Returns true if `name` is a delegate cache, a call site cache or an F# value.
bool is_numbered_field(std::string_view name);
// Returns true if `name` is a C# field for a local or an awaiter of a state machine, or for an enclosing
// closure.
bool is_hoisted_field(std::string_view name);

std::string remove_digits(std::string_view name);
std::string_view remove_trailing_digits(std::string_view name);
// Returns `name` without the hash of the source path that the name of a file-local type contains.
std::string remove_file_hash(std::string_view name);

} // namespace td::fingerprint::generated
