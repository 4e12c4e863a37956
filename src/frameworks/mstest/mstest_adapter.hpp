#pragma once

#include "td/frameworks/adapter.hpp"

namespace td::frameworks::mstest {

const FrameworkAdapter& get_mstest_adapter();

} // namespace td::frameworks::mstest
