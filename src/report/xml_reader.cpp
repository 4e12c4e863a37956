#include "xml_reader.hpp"

#include "td/base/error.hpp"

#include <fmt/core.h>

namespace td::report {

pugi::xml_document parse_xml(std::string& bytes) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer_inplace(
      bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!result) {
    throw Error(fmt::format("malformed XML at byte {}: {}", result.offset, result.description()));
  }
  return document;
}

} // namespace td::report
