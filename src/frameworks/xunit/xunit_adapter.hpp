#pragma once

#include "td/frameworks/adapter.hpp"

namespace td::frameworks::xunit {

const FrameworkAdapter& get_v2_adapter();
const FrameworkAdapter& get_v3_adapter();

} // namespace td::frameworks::xunit
