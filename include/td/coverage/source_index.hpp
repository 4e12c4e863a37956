#pragma once

#include "td/suite/current_build.hpp"

// Relates source files to the methods in a map, so that no build is needed to find the classes that cover a
// file.
namespace td::coverage {

// Returns entries for MapContents::metadata with the methods of each source file in `build`. An assembly
// without a portable PDB has none. Only the output of `modules` is read.
std::map<std::string, std::string> index_source_files(const suite::TestSuite& suite,
                                                      const std::set<std::size_t>& modules,
                                                      suite::CurrentBuild& build);

// Returns the keys of the methods that `file` defined when `map` was recorded. `file` is relative to the
// repository's root.
std::set<Hash> find_recorded_methods(const MapContents& map, const std::string& file);

} // namespace td::coverage
