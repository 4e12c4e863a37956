#include "selectors.hpp"

#include "common/grouping.hpp"
#include "filter_match.hpp"
#include "td/base/files.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/errors.hpp"
#include "td/test_config/filter.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace td::frameworks::nunit {

namespace {

constexpr std::string_view k_equals = "FullyQualifiedName=";
constexpr std::string_view k_contains = "FullyQualifiedName~";
constexpr std::string_view k_token_delimiters = " \t\r\n\\()&|=!~\"";

// Returns a term that matches the full names that contain each token of `name`.
std::string make_contains_term(std::string_view name) {
  StringList terms;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find_first_of(k_token_delimiters, start), name.size());
    if (end > start) {
      terms.push_back(std::string(k_contains) + std::string(name.substr(start, end - start)));
    }
    start = end + 1;
  }
  return terms.size() == 1 ? terms.front() : "(" + join(terms, "&") + ")";
}

bool is_single_token(std::string_view name) {
  return name.find_first_of(k_token_delimiters) == std::string_view::npos;
}

// Returns the term that selects `fixtures`, which are named after the class `name`. It contains none of their
// arguments: an argument can be a secret, and can differ in each process.
std::string make_type_selector(const std::string& name, const std::set<std::string>& fixtures) {
  const std::string& first = *fixtures.begin();
  // `name` can contain brackets, and the fixture's name can escape some characters with a backslash.
  const bool starts_with_name = replace_all(first, "\\", "").starts_with(name);
  const std::size_t bracket = replace_all(first, "\\", "") == name
                                  ? std::string::npos
                                  : first.find_first_of("(<", starts_with_name ? name.size() : 1);
  const std::string stem = first.substr(0, bracket);
  if (bracket != std::string::npos && first[bracket] == '<') {
    return make_contains_term(stem + "<");
  }
  if (!is_single_token(stem)) {
    return make_contains_term(bracket == std::string::npos && fixtures.size() == 1 ? stem + "." : stem);
  }
  // Several instances of a fixture are in a suite that has the class's name. A single one is not.
  if (stem == name && (bracket == std::string::npos || fixtures.size() > 1)) {
    return std::string(k_equals) + name;
  }
  return make_contains_term(stem);
}

// The discovered fixtures and tests of one class.
struct FixtureGroup {
  std::set<std::string> type_named_fixtures;
  std::set<std::string> selectors;
  StringList full_names;
  std::size_t certain_test_count = 0;
  bool may_run = false;
  MethodList methods;

  void add_test(const TestCase& test, const TestIdentity& identity) {
    full_names.push_back(test.full_name);
    switch (identity.naming) {
    case FixtureNaming::type:
      type_named_fixtures.insert(identity.fixture);
      break;
    case FixtureNaming::constant:
      selectors.insert(is_single_token(identity.fixture) ? std::string(k_equals) + identity.fixture
                                                         : make_contains_term(identity.fixture + "."));
      break;
    case FixtureNaming::computed:
      // Selects the namespace. The other classes are excluded later.
      selectors.insert(
          make_contains_term(identity.namespace_prefix.empty() ? "." : identity.namespace_prefix));
      break;
    }
  }
};

// Returns the substring that `selector` requires, or "" unless it starts with a single such condition.
std::string get_substring(const std::string& selector) {
  return selector.starts_with(k_contains) ? selector.substr(0, selector.find('&')).substr(k_contains.size())
                                          : "";
}

// Returns the first of the substrings that `selector` requires, which may be the tokens of a name.
std::string get_first_substring(const std::string& selector) {
  return get_substring(selector.starts_with('(') ? selector.substr(1) : selector);
}

// Returns true if the selector for `substring` can match tests whose names contain `name`. The selector for a
// namespace can match every test: it also applies to the root suite, whose name is the assembly's path.
bool may_match(std::string_view substring, std::string_view name) {
  return !substring.empty() && (substring.ends_with('.') || name.find(substring) != std::string_view::npos);
}

// Returns `selector`, of the class `selected`, with conditions that exclude the renamed and parameterized
// fixtures of other classes that it also matches. make_fixture_filter excludes the others.
std::string exclude_other_fixtures(std::string selector, const FixtureGroup& selected,
                                   const std::map<std::string, FixtureGroup>& classes,
                                   const fs::path& assembly) {
  const std::string substring = get_substring(selector);
  if (substring.empty()) {
    return selector;
  }
  for (const auto& [name, other] : classes) {
    for (const std::string& other_selector : other.selectors) {
      const bool is_exact = other_selector.starts_with(k_equals);
      const std::string value =
          is_exact ? other_selector.substr(k_equals.size()) : get_first_substring(other_selector);
      const auto contains_value = [&](const std::string& text) {
        return text.find(value) != std::string::npos;
      };
      const bool is_plain_class = is_exact && value == name && other.selectors.size() == 1;
      if (!is_plain_class && !value.empty() && may_match(substring, value) &&
          !contains_value(assembly.string()) && std::ranges::none_of(selected.full_names, contains_value)) {
        selector += (is_exact ? "&FullyQualifiedName!=" : "&FullyQualifiedName!~") + value;
      }
    }
  }
  return selector;
}

} // namespace

std::vector<TestClass> group_fixtures(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                      const Configuration& configuration) {
  const test_config::Filter filter = test_config::parse_filter(configuration.filter, "the filter");
  std::map<std::string, FixtureGroup> classes;
  bool selects_explicit = false;
  bool selects_ordinary = false;
  for (const TestCase& test : cases) {
    const TestIdentity identity = resolver.resolve_name(test.full_name);
    const FilterMatch match = evaluate_filter(filter, test, identity, configuration.assembly);
    FixtureGroup& group = classes[identity.class_name];
    group.add_test(test, identity);
    if (is_explicit(test)) {
      selects_explicit = selects_explicit || match != FilterMatch::no;
    } else if (match != FilterMatch::no) {
      group.may_run = true;
      group.methods.add_method(identity.method, match == FilterMatch::yes &&
                                                    identity.fixture == identity.class_name &&
                                                    is_single_token(identity.fixture + identity.method) &&
                                                    is_named_after_method(test, identity));
      group.certain_test_count += match == FilterMatch::yes ? 1 : 0;
      selects_ordinary = selects_ordinary || match == FilterMatch::yes;
    }
  }
  // NUnit starts explicit tests if no other test is selected, which td's class filter must never cause.
  if (selects_explicit && !selects_ordinary) {
    throw UnfilteredRunRequired(
        "the run may contain only explicit tests, which NUnit does not run under a class filter");
  }
  for (auto& [name, group] : classes) {
    if (!group.type_named_fixtures.empty()) {
      group.selectors.insert(make_type_selector(name, group.type_named_fixtures));
    }
  }
  std::vector<TestClass> discovered_classes;
  for (const auto& [name, group] : classes) {
    if (group.may_run) {
      StringList selectors;
      for (const std::string& selector : group.selectors) {
        selectors.push_back(exclude_other_fixtures(selector, group, classes, configuration.assembly));
      }
      if (selectors == StringList{std::string(k_equals) + name}) {
        selectors.clear();
      }
      discovered_classes.push_back(
          {name, group.certain_test_count, selectors, group.methods.get_selectable_methods()});
    }
  }
  return discovered_classes;
}

std::string make_fixture_filter(const Selection& selection) {
  std::set<std::string_view> selected;
  for (const TestClass& selected_class : selection.classes) {
    if (selected_class.selected_methods.empty()) {
      selected.insert(selected_class.name);
    }
  }
  StringList terms;
  for (const TestClass& selected_class : selection.classes) {
    for (const std::string& method : selected_class.selected_methods) {
      terms.push_back(std::string(k_equals) + selected_class.name + "." + method);
    }
    if (selected_class.selectors.empty() && selected_class.selected_methods.empty()) {
      terms.push_back(std::string(k_equals) + selected_class.name);
    }
    for (const std::string& selector : selected_class.selectors) {
      // A substring also matches the other fixtures whose names contain it.
      StringList conditions{selector};
      const std::string substring = get_substring(selector);
      for (const TestClass& other : selection.discovered_classes) {
        if (other.selectors.empty() && !selected.contains(other.name) && may_match(substring, other.name)) {
          conditions.push_back("FullyQualifiedName!=" + other.name);
        }
      }
      terms.push_back(conditions.size() == 1 ? selector : "(" + join(conditions, "&") + ")");
    }
  }
  return join(terms, "|");
}

} // namespace td::frameworks::nunit
