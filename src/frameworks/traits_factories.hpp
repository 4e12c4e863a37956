#pragma once

#include "td/model/framework_traits.hpp"

namespace td::frameworks {

// Each is defined in the traits.cpp of its framework.
FrameworkTraits make_mstest_traits();
FrameworkTraits make_nunit_traits();
FrameworkTraits make_tunit_traits();
FrameworkTraits make_xunit_traits();

} // namespace td::frameworks
