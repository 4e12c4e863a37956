#include "xml_writer.hpp"

#include "td/report/plain_text.hpp"

#include <algorithm>
#include <array>

namespace td::report {

namespace {

constexpr std::array<bool, 256> k_needs_escaping = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte < ' ' || byte > '~' || byte == '<' || byte == '>' || byte == '&' || byte == '"';
  }
  return table;
}();

// Returns the entity for `byte`, or an empty string if it needs none. White space needs one where a parser
// would normalize it: CR anywhere, and tab and LF if `in_attribute` is true.
std::string_view get_entity(char byte, bool in_attribute) {
  switch (byte) {
  case '<':
    return "&lt;";
  case '>':
    return "&gt;";
  case '&':
    return "&amp;";
  case '\r':
    return "&#13;";
  case '"':
    return in_attribute ? "&quot;" : "";
  case '\n':
    return in_attribute ? "&#10;" : "";
  case '\t':
    return in_attribute ? "&#9;" : "";
  default:
    return "";
  }
}

} // namespace

XmlWriter& XmlWriter::open_element(std::string_view name) {
  if (m_in_start_tag) {
    m_text += ">\n";
  }
  m_text.append(2 * m_open_elements.size(), ' ') += '<';
  m_text += name;
  m_open_elements.push_back(name);
  m_in_start_tag = true;
  return *this;
}

XmlWriter& XmlWriter::write_attribute(std::string_view name, std::string_view value) {
  m_text += ' ';
  m_text.append(name) += "=\"";
  append_escaped(value, true);
  m_text += '"';
  return *this;
}

XmlWriter& XmlWriter::write_attribute(std::string_view name, std::size_t value) {
  return write_attribute(name, std::to_string(value));
}

XmlWriter& XmlWriter::close_element() {
  if (m_in_start_tag) {
    m_text += " />\n";
    m_open_elements.pop_back();
    m_in_start_tag = false;
  } else {
    m_text.append(2 * (m_open_elements.size() - 1), ' ');
    write_end_tag();
  }
  return *this;
}

XmlWriter& XmlWriter::close_with_text(std::string_view text) {
  m_text += '>';
  append_escaped(text, false);
  write_end_tag();
  return *this;
}

XmlWriter& XmlWriter::write_optional_element(std::string_view name, std::string_view text) {
  return text.empty() ? *this : open_element(name).close_with_text(text);
}

std::string XmlWriter::finish_document() {
  while (!m_open_elements.empty()) {
    close_element();
  }
  return std::move(m_text);
}

void XmlWriter::append_escaped(std::string_view value, bool in_attribute) {
  if (std::ranges::none_of(value, [](unsigned char byte) { return k_needs_escaping[byte]; })) {
    m_text += value;
    return;
  }
  for (const char byte : make_printable(value)) {
    if (const std::string_view entity = get_entity(byte, in_attribute); entity.empty()) {
      m_text += byte;
    } else {
      m_text += entity;
    }
  }
}

void XmlWriter::write_end_tag() {
  m_text.append("</").append(m_open_elements.back()) += ">\n";
  m_open_elements.pop_back();
  m_in_start_tag = false;
}

} // namespace td::report
