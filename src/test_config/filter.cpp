#include "td/test_config/filter.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <fmt/core.h>

#include <utility>

namespace td::test_config {

namespace {

constexpr std::string_view k_special_characters = "\\()&|=!~";
constexpr int k_max_filter_depth = 200;

class FilterParser {
public:
  FilterParser(std::string_view text, std::string_view origin)
      : m_text(text), m_rest(text), m_origin(origin) {}

  Filter parse_expression() {
    Filter filter = parse_list(Filter::Kind::any, 0);
    if (!trim(m_rest).empty()) {
      throw_malformed(fmt::format("unexpected '{}'", trim(m_rest).front()));
    }
    return filter;
  }

private:
  [[noreturn]] void throw_malformed(std::string_view problem) const {
    throw Error(fmt::format("{} contains a malformed filter, {:.200}: {}", m_origin, m_text, problem));
  }

  bool consume_symbol(std::string_view symbol) {
    m_rest = trim(m_rest);
    const bool found = m_rest.starts_with(symbol);
    m_rest.remove_prefix(found ? symbol.size() : 0);
    return found;
  }

  // & binds tighter than |.
  Filter parse_list(Filter::Kind kind, int depth) {
    const bool is_any = kind == Filter::Kind::any;
    Filter filter{.kind = kind};
    do {
      filter.parts.push_back(is_any ? parse_list(Filter::Kind::all, depth) : parse_operand(depth));
    } while (consume_symbol(is_any ? "|" : "&"));
    return filter;
  }

  Filter parse_operand(int depth) {
    if (!consume_symbol("(")) {
      return parse_condition();
    }
    if (depth == k_max_filter_depth) {
      throw_malformed(fmt::format("parentheses nest more than {} deep", k_max_filter_depth));
    }
    Filter group = parse_list(Filter::Kind::any, depth + 1);
    if (!consume_symbol(")")) {
      throw_malformed("a ')' is missing");
    }
    return group;
  }

  Filter parse_condition() {
    Filter filter{.kind = Filter::Kind::condition, .property = parse_text()};
    filter.is_negated = consume_symbol("!");
    filter.is_substring = consume_symbol("~");
    if (filter.is_substring || consume_symbol("=")) {
      filter.value = parse_text();
    } else if (filter.is_negated) {
      throw_malformed("'!' needs '=' or '~' after it");
    } else {
      filter.value = std::exchange(filter.property, "FullyQualifiedName");
      filter.is_substring = true;
    }
    return filter;
  }

  std::string parse_text() {
    std::string text;
    for (; !m_rest.empty() && k_special_characters.find(m_rest.front(), 1) == std::string_view::npos;
         m_rest.remove_prefix(1)) {
      if (m_rest.front() == '\\') {
        m_rest.remove_prefix(1);
        if (m_rest.empty() || k_special_characters.find(m_rest.front()) == std::string_view::npos) {
          throw_malformed("a backslash escapes only \\ ( ) & | = ! and ~");
        }
      }
      text += m_rest.front();
    }
    if (trim(text).empty()) {
      throw_malformed("a name or value is missing");
    }
    return std::string(trim(text));
  }

  std::string_view m_text;
  std::string_view m_rest;
  std::string_view m_origin;
};

} // namespace

StringList Filter::get_properties() const {
  StringList names = kind == Kind::condition ? StringList{to_lower(property)} : StringList{};
  for (const Filter& part : parts) {
    append_strings(names, part.get_properties());
  }
  return names;
}

Filter parse_filter(std::string_view text, std::string_view origin) {
  return trim(text).empty() ? Filter{} : FilterParser(text, origin).parse_expression();
}

std::string escape_filter_value(std::string_view value) {
  std::string escaped;
  for (const char character : value) {
    escaped.append(k_special_characters.find(character) == std::string_view::npos ? 0 : 1, '\\');
    escaped += character;
  }
  return escaped;
}

std::string combine_filters(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : fmt::format("({})&({})", first, second);
}

} // namespace td::test_config
