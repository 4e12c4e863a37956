#pragma once

#include "td/selection/pruner.hpp"
#include "td/suite/test_suite.hpp"

namespace td::suite {

// Returns a pruner over the projects of `suite`, in their order. `suite` must outlive it.
selection::Pruner make_pruner(const TestSuite& suite, const selection::Rules& rules);

} // namespace td::suite
