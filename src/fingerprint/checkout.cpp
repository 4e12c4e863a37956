#include "td/fingerprint/checkout.hpp"

namespace td::fingerprint {

std::string get_version_format(std::string_view version) {
  std::string format;
  for (const char character : version.substr(0, version.find_first_of("-+"))) {
    const bool is_digit = character >= '0' && character <= '9';
    format += !is_digit ? std::string(1, character) : format.ends_with('0') ? "" : "0";
  }
  format += version.find('-') < version.find('+') ? "-" : "";
  return format + (version.find('+') != std::string_view::npos ? "+" : "");
}

} // namespace td::fingerprint
