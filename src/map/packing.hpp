#pragma once

// Encodes the blobs of schemas/map.sql. The unpack functions throw Error if `blob` is malformed.

#include "td/model/trace.hpp"

namespace td::map {

std::string pack_list(const std::vector<std::string>& list);
std::vector<std::string> unpack_list(std::string_view blob);

std::string pack_configuration(const TestConfiguration& configuration);
TestConfiguration unpack_configuration(std::string_view blob);

std::string pack_discovered_classes(const std::vector<TestClass>& classes);
std::vector<TestClass> unpack_discovered_classes(std::string_view blob);

} // namespace td::map
