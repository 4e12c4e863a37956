#pragma once

#include "td/model/test_class.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/json.hpp"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace td::frameworks {

using test_config::Configuration;
using test_config::Json;
using test_config::StringList;
using test_config::TestRunner;

using test_config::append_strings;
using test_config::get_member;
using test_config::get_string;

// A test as discovery reports it.
struct TestCase {
  std::string id; // The platform's uid, or VSTest's complete test case as JSON.
  std::string full_name;
  std::string display_name;
  std::string method; // Empty unless the runner reports it separately from `full_name`.
  std::set<std::pair<std::string, std::string>> traits;
};

// Returns the discovered tests of a module. The first call can start a test host.
using TestCaseProvider = std::function<const std::vector<TestCase>&()>;

// The classes to run, which are a subset of the discovered ones.
struct Selection {
  const std::vector<TestClass>& discovered_classes;
  const std::vector<TestClass>& classes;
};

// Returns true if the selection of `selected_class` includes `method`.
bool is_method_selected(const TestClass& selected_class, const std::string& method);

// Returns the value of the property `id` of the VSTest test case `test_case`, or null if it is absent.
const Json& get_test_property(const Json& test_case, std::string_view id);
// Returns the same value if it is a string, else "".
std::string get_string_property(const Json& test_case, std::string_view id);

} // namespace td::frameworks
