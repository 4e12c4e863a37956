#pragma once

#include <pugixml.hpp>

#include <string>

namespace td::report {

// Parses `bytes` without copying it, so the returned document points into `bytes`. Throws Error with the
// cause and the byte offset if the XML is malformed.
pugi::xml_document parse_xml(std::string& bytes);

} // namespace td::report
