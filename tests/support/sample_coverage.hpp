#pragma once

#include "td/model/line_coverage.hpp"

namespace td::testing {

// Returns a report in which 1 of 3 changed lines is covered, and a fourth is in an unknown project.
inline CoverageReport make_sample_coverage() {
  return {.suite = {.files = {{"src/Shop/Cart.cs",
                               {.assembly_name = "Shop",
                                .type_names = {"Shop.Cart", "Shop.Item"},
                                .lines = {{40, 0, true},
                                          {41, 0, true, "10 110"},
                                          {42, 0, false},
                                          {44, 0, false, "00"},
                                          {60, 1, true}}}},
                              {"src/Mail/Send.cs", {"Mail", {"Send"}, {{5, 0, false}}}}},
                    .unknown_projects = {{"src/Mail/Mail.csproj", "SendTests is untraceable"}},
                    .unknown_files = {"src/Mail/Send.cs"}},
          .diff = {{"src/Mail/Send.cs", {{5, LineState::unknown, "Connect();"}}},
                   {"src/Shop/Cart.cs",
                    {{40, LineState::unchanged, "{"},
                     {41, LineState::covered, "if (a <b>) </script>", {3, 5}, {"CartTests", "PriceTests"}},
                     {42, LineState::uncovered, "Clear();"},
                     {43, LineState::not_executable, "// Empty."},
                     {44, LineState::uncovered, "Log(a ?? b);"}}}},
          .min_diff_coverage = 80};
}

} // namespace td::testing
