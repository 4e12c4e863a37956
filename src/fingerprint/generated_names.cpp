#include "generated_names.hpp"

#include <algorithm>

namespace td::fingerprint::generated {

namespace {

constexpr std::size_t k_file_hash_length = 64;

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

bool contains_text(std::string_view name, std::string_view part) {
  return name.find(part) != std::string_view::npos;
}

// Returns true for an F# name such as "loop@12" or "clo@12-3".
bool has_line_number(std::string_view name) {
  const std::size_t at_index = name.rfind('@');
  return at_index != std::string_view::npos && at_index + 1 < name.size() && is_digit(name[at_index + 1]);
}

// Returns the index of the hash in a `name` such as "<File>F0A…9__Name", or npos.
std::size_t find_file_hash(std::string_view name) {
  const std::size_t marker_index = name.find(">F");
  if (marker_index == std::string_view::npos ||
      name.find_first_not_of("0123456789ABCDEF", marker_index + 2) != marker_index + 2 + k_file_hash_length) {
    return std::string_view::npos;
  }
  return marker_index + 2;
}

} // namespace

bool is_type(std::string_view name) {
  if (name.starts_with('<')) {
    // Extension blocks are user-defined, and their names are derived from their content.
    return name != "<Module>" && !name.starts_with("<G>$") && !name.starts_with("<M>$") &&
           find_file_hash(name) == std::string_view::npos;
  }
  return has_line_number(name) || name.starts_with("VB$") || name.starts_with("_Closure$__");
}

bool is_numbered_type(std::string_view name) {
  const bool is_shared = name == "<>c" || name == "<>O" || name == "_Closure$__" ||
                         name.starts_with("<PrivateImplementationDetails") || name.starts_with("<>z__") ||
                         name.starts_with("<>y__") || name.ends_with(">e__FixedBuffer") ||
                         is_anonymous_type(name);
  return is_type(name) && !is_shared;
}

bool is_closure(std::string_view name) {
  return name.starts_with("<>c__DisplayClass") || name.starts_with("_Closure$__");
}

bool is_anonymous_type(std::string_view name) {
  return name.starts_with("<>f__AnonymousType") || name.starts_with("VB$AnonymousType_");
}

bool is_numbered_method(std::string_view name) {
  if (name.starts_with('<')) {
    return contains_text(name, ">b__") || contains_text(name, ">g__") || name.starts_with("<>n__");
  }
  return name.starts_with("_Lambda$__") || has_line_number(name);
}

bool is_numbered_field(std::string_view name) {
  return name.starts_with("<>9__") || name.starts_with("<>p__") ||
         (name.size() > 2 && name[0] == '<' && is_digit(name[1])) ||
         (name.starts_with("$I") && is_digit(name.back())) || has_line_number(name) ||
         (name.starts_with("field") && name.ends_with('@') && is_digit(name[5]));
}

bool is_hoisted_field(std::string_view name) {
  const std::string_view stem = remove_trailing_digits(name);
  return (name.starts_with('<') && stem.ends_with(">5__")) || stem == "<>s__" || stem == "<>u__" ||
         stem == "<>7__wrap" || stem == "<>8__" || stem == "CS$<>8__locals";
}

std::string_view remove_trailing_digits(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

std::string remove_digits(std::string_view name) {
  std::string text(name);
  std::erase_if(text, is_digit);
  return text;
}

std::string remove_file_hash(std::string_view name) {
  std::string text(name);
  if (const std::size_t start = find_file_hash(name); start != std::string_view::npos) {
    text.erase(start, k_file_hash_length);
  }
  return text;
}

} // namespace td::fingerprint::generated
