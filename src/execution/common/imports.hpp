#pragma once

// The types of lower modules that all of `execution` uses.

#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"
#include "td/test_config/json.hpp"

namespace td::execution {

using frameworks::FrameworkAdapter;
using frameworks::Selection;
using frameworks::TestCase;
using test_config::Configuration;
using test_config::Json;
using test_config::StringList;
using test_config::TestRunner;

using test_config::append_strings;
using test_config::get_member;
using test_config::get_string;

} // namespace td::execution
