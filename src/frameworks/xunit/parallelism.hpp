#pragma once

#include "td/frameworks/parallelism.hpp"
#include "td/frameworks/test_case.hpp"

namespace td::frameworks::xunit {

// Implements FrameworkAdapter::read_parallelism.
Parallelism read_parallelism(const Configuration& configuration, const std::vector<TestClass>& classes,
                             std::size_t processor_count);

} // namespace td::frameworks::xunit
