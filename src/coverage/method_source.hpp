#pragma once

#include "td/assembly/metadata.hpp"
#include "td/assembly/pdb.hpp"
#include "td/assembly/probe_layout.hpp"

namespace td::coverage {

using SequencePoint = assembly::Pdb::SequencePoint;

// The parts of a method that correspond to source code.
struct MethodSource {
  struct Branch {
    std::size_t block;   // A conditional block.
    SequencePoint point; // The statement that it belongs to.
  };

  std::vector<SequencePoint> statements;
  std::vector<Branch> branches;
};

// Returns the statements among `points` and the conditional branches of `body`, without those that the
// compiler adds for `await`, iterators, `using`, `foreach`, `lock`, cached delegates and switch expressions.
MethodSource find_method_source(const assembly::Metadata& metadata, const assembly::MethodBody& body,
                                const assembly::ProbeLayout& layout,
                                const std::vector<SequencePoint>& points);

} // namespace td::coverage
