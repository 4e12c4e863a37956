#pragma once

#include "td/model/framework_traits.hpp"

namespace td::frameworks {

// Returns the traits of every supported test framework, and of the test platforms that host them. The list is
// valid until the program exits.
FrameworkTraitsList get_framework_traits();

} // namespace td::frameworks
