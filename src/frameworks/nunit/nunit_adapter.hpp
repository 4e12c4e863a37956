#pragma once

#include "td/frameworks/adapter.hpp"

namespace td::frameworks::nunit {

const FrameworkAdapter& get_nunit_adapter();

} // namespace td::frameworks::nunit
