#pragma once

#include "td/frameworks/adapter.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/test_case.hpp"
#include "theory_rows.hpp"

#include <memory>

namespace td::frameworks::xunit {

// Returns a ClassRunner that defers the enumeration of theories where `configuration` allows it, so that
// xUnit calls only the data sources of the classes that run.
std::unique_ptr<ClassRunner> create_theory_runner(const FrameworkAdapter& adapter, MajorVersion version,
                                                  const Configuration& configuration);

} // namespace td::frameworks::xunit
