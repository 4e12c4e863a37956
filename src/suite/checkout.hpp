#pragma once

#include "td/fingerprint/checkout.hpp"
#include "td/selection/rules.hpp"
#include "td/suite/test_suite.hpp"

namespace td::suite {

// Returns the inputs of dependency checksums other than the build output. `suite` must outlive the result.
fingerprint::Checkout make_checkout(const TestSuite& suite, const selection::Rules& rules);

} // namespace td::suite
