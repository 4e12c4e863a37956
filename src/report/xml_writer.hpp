#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace td::report {

// Writes indented XML in one pass. pugixml would build a tree several times the size of a large report, and
// it writes control characters as invalid XML. Element names must outlive the writer. Values may contain any
// bytes.
class XmlWriter {
public:
  XmlWriter& open_element(std::string_view name);
  XmlWriter& write_attribute(std::string_view name, std::string_view value);
  XmlWriter& write_attribute(std::string_view name, std::size_t value);
  // Both functions close the innermost open element.
  XmlWriter& close_element();
  XmlWriter& close_with_text(std::string_view text);
  // Writes the element `name` with the content `text`. Does nothing if `text` is empty.
  XmlWriter& write_optional_element(std::string_view name, std::string_view text);

  // Closes all open elements and returns the document.
  std::string finish_document();

private:
  void append_escaped(std::string_view value, bool in_attribute);
  void write_end_tag();

  std::string m_text = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
  std::vector<std::string_view> m_open_elements;
  bool m_in_start_tag = false;
};

} // namespace td::report
