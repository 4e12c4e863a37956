#pragma once

#include "td/assembly/image.hpp"

#include <optional>
#include <unordered_map>

// Queries on the methods of a module that is being instrumented.
namespace td::tracer {

bool is_static(const assembly::Metadata& metadata, assembly::Token method);

// Returns the operand of the ldarg instruction that loads the parameter named `parameter` of `method`.
std::optional<std::uint32_t> find_argument_index(const assembly::Metadata& metadata, assembly::Token method,
                                                 std::string_view parameter);

// Finds the callers of a method among some methods of its module.
class CallerIndex {
public:
  explicit CallerIndex(const assembly::Image& image) : m_image(image) {}

  void add_callers(assembly::Rows methods);
  // Returns the added methods that have `callee` as an operand.
  const std::vector<assembly::Token>& get_direct_callers(assembly::Token callee);
  // Returns the added methods with a virtual call that may dispatch to `callee`, judged by its name.
  std::vector<assembly::Token> find_virtual_callers(assembly::Token callee);

private:
  const assembly::Image& m_image;
  std::unordered_map<std::uint32_t, std::vector<assembly::Token>> m_direct_callers; // By the callee's token.
  std::unordered_map<std::string_view, std::vector<assembly::Token>> m_virtual_callers; // By its name.
};

} // namespace td::tracer
