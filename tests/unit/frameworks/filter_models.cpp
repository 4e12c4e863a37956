#include "filter_models.hpp"

#include "td/base/text.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace td::test {

namespace {

class FilterEvaluator {
public:
  FilterEvaluator(std::string_view filter, const ModelTest& test, bool is_nunit)
      : m_rest(filter), m_test(test), m_is_nunit(is_nunit) {}

  bool evaluate_filter() {
    const bool value = m_rest.empty() || evaluate_disjunction();
    check_syntax(m_rest.empty());
    return value;
  }

private:
  static void check_syntax(bool condition) {
    if (!condition) {
      throw std::runtime_error("malformed filter");
    }
  }

  bool consume_symbol(char symbol) {
    const bool found = m_rest.starts_with(symbol);
    m_rest.remove_prefix(found ? 1 : 0);
    return found;
  }

  char read_character() {
    check_syntax(!m_rest.empty());
    const char character = m_rest.front();
    m_rest.remove_prefix(1);
    return character;
  }

  bool is_at_delimiter(std::string_view symbols) const {
    return m_rest.empty() || symbols.find(m_rest.front()) != std::string_view::npos;
  }

  bool evaluate_disjunction() {
    bool value = evaluate_conjunction();
    while (consume_symbol('|')) {
      value = evaluate_conjunction() || value;
    }
    return value;
  }

  bool evaluate_conjunction() {
    bool value = evaluate_operand();
    while (consume_symbol('&')) {
      value = evaluate_operand() && value;
    }
    return value;
  }

  std::string read_vstest_token() {
    std::string token;
    while (!is_at_delimiter("()&|=!~")) {
      check_syntax(!consume_symbol('\\') || is_at_delimiter("\\()&|=!~"));
      token += read_character();
    }
    return std::string(trim(token));
  }

  // A token has no escapes, ends at a space, and includes the parenthesized text that directly follows it.
  std::string read_nunit_token() {
    std::string token;
    while (!is_at_delimiter(" ()&|=!~")) {
      token += read_character();
    }
    for (int depth = 0; depth > 0 || m_rest.starts_with('(');) {
      token += read_character();
      depth += token.back() == '(' ? 1 : (token.back() == ')' ? -1 : 0);
    }
    return replace_all(replace_all(token, "\\(", "("), "\\)", ")");
  }

  bool evaluate_operand() {
    if (consume_symbol('(')) {
      const bool value = evaluate_disjunction();
      check_syntax(consume_symbol(')'));
      return value;
    }
    const std::string property = m_is_nunit ? read_nunit_token() : read_vstest_token();
    const bool is_negated = consume_symbol('!');
    const bool is_substring = consume_symbol('~');
    check_syntax(is_substring || consume_symbol('='));
    const std::string expected = m_is_nunit ? read_nunit_token() : to_lower(read_vstest_token());
    check_syntax(!expected.empty());

    std::vector<std::string> values = m_is_nunit ? m_test.suites : std::vector<std::string>();
    values.push_back(m_test.get_full_name());
    if (property == "Category") {
      values.assign(m_test.is_slow ? 1 : 0, "Slow");
    }
    return is_negated != std::ranges::any_of(values, [&](const std::string& original_value) {
             const std::string value = m_is_nunit ? original_value : to_lower(original_value);
             return is_substring ? value.find(expected) != std::string::npos : value == expected;
           });
  }

  std::string_view m_rest;
  const ModelTest& m_test;
  bool m_is_nunit;
};

} // namespace

bool matches_vstest_filter(const std::string& filter, const ModelTest& test) {
  return FilterEvaluator(filter, test, false).evaluate_filter();
}

bool matches_nunit_filter(const std::string& filter, const ModelTest& test) {
  // VSTest parses it first.
  matches_vstest_filter(filter, test);
  return FilterEvaluator(filter, test, true).evaluate_filter();
}

// Values of one kind are ORed, kinds are ANDed, and exclusions subtract.
bool matches_xunit_options(const std::vector<std::string>& arguments, const ModelTest& test) {
  std::map<std::string, bool> matches;
  std::string option;
  for (const std::string& token : arguments) {
    if (token.starts_with("--")) {
      option = token;
      matches.try_emplace(option, false);
      continue;
    }
    const std::string subject = option.ends_with("class")    ? test.class_name
                                : option.ends_with("method") ? test.get_full_name()
                                                             : (test.is_slow ? "Category=Slow" : "");
    const std::string pattern = to_lower(replace_all(token, "&#x26;", "&"));
    matches[option] =
        matches[option] ||
        (pattern.ends_with('*') ? to_lower(subject).starts_with(pattern.substr(0, pattern.size() - 1))
                                : to_lower(subject) == pattern);
  }
  return std::ranges::all_of(
      matches, [](const auto& match) { return match.second != match.first.starts_with("--filter-not-"); });
}

// Each segment is matched by itself.
bool matches_tree_filter(const std::string& filter, const ModelTest& test) {
  const std::size_t dot = test.class_name.rfind('.');
  const std::vector<std::string> path{"Tests", dot == std::string::npos ? "" : test.class_name.substr(0, dot),
                                      test.class_name.substr(dot + 1), test.method};
  const std::vector<std::string> segments = split(filter, '/');
  return std::ranges::equal(segments, path, [](const std::string& segment, const std::string& name) {
    return segment == "*" || std::ranges::any_of(split(segment, '|'), [&](const std::string& choice) {
             return equals_ignoring_case(choice, name) || equals_ignoring_case(choice, "(" + name + ")");
           });
  });
}

} // namespace td::test
