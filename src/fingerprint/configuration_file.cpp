// Flattens a JSON file into keys, as JsonConfigurationFileParser does. The event interface of the JSON
// library preserves duplicate names and the text of numbers, which the provider exposes.

#include "keyed_formats.hpp"
#include "td/base/error.hpp"
#include "td/base/json.hpp"
#include "td/base/secrets.hpp"

#include <nlohmann/json.hpp>

namespace td::fingerprint {

namespace {

constexpr std::size_t k_max_configuration_depth = 63; // JsonDocument's default limit is 64.

class ConfigurationFlattener final : public nlohmann::json::json_sax_t {
public:
  bool null() override { return add_value('n', ""); }
  bool boolean(bool value) override { return add_value('b', value ? "true" : "false"); }
  // The tags distinguish -0 from 0.
  bool number_integer(number_integer_t value) override { return add_value('i', std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add_value('u', std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add_value('f', text); }
  bool string(string_t& value) override { return add_value('s', value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return start_container(false); }
  bool start_array(std::size_t /*size*/) override { return !m_containers.empty() && start_container(true); }
  bool end_object() override { return end_container('o'); }
  bool end_array() override { return end_container('a'); }
  bool key(string_t& name) override {
    m_name = name;
    return true;
  }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  KeyedContent take_content() {
    add_colliding_keys(m_entry_types, m_content.load_hasher);
    return std::move(m_content);
  }

private:
  struct Container {
    std::string key;
    bool is_array = false;
    std::size_t child_count = 0;
  };

  std::string make_child_key() {
    Container& parent = m_containers.back();
    const std::string name = parent.is_array ? std::to_string(parent.child_count) : m_name;
    ++parent.child_count;
    return m_containers.size() == 1 ? name : parent.key + ':' + name;
  }

  void add_entry(const std::string& entry_key, char tag, std::string_view value) {
    m_content.entries.push_back({entry_key, Hasher().add(tag).add(value).finish()});
    m_entry_types.push_back({entry_key, static_cast<Hash>(tag)});
    m_content.has_secret = m_content.has_secret || is_secret(entry_key, value) || is_secret_value(entry_key);
  }

  bool add_value(char tag, std::string_view value) {
    if (m_containers.empty()) {
      return false;
    }
    add_entry(make_child_key(), tag, value);
    return true;
  }

  bool start_container(bool is_array) {
    m_containers.push_back({m_containers.empty() ? "" : make_child_key(), is_array});
    return m_containers.size() <= k_max_configuration_depth;
  }

  bool end_container(char tag) {
    if (m_containers.back().child_count == 0 && m_containers.size() > 1) {
      add_entry(m_containers.back().key, tag, "");
    }
    m_containers.pop_back();
    return true;
  }

  KeyedContent m_content;
  // The entries without their values. An empty container may repeat a key, but a scalar may not.
  std::vector<KeyedEntry> m_entry_types;
  std::vector<Container> m_containers;
  std::string m_name;
};

// Returns true if `text` may contain what the JSON library accepts and Utf8JsonReader rejects: a comment
// before a colon, U+2028 or U+2029 in a comment, or a zero byte.
bool may_exceed_reader_syntax(std::string_view text) {
  constexpr std::size_t k_none = std::string_view::npos;
  for (std::size_t colon = text.find(':'); colon != k_none; colon = text.find(':', colon + 1)) {
    const std::string_view before = text.substr(0, text.substr(0, colon).find_last_not_of(" \t") + 1);
    if (before.ends_with("*/") || before.ends_with('\n') || before.ends_with('\r')) {
      return true;
    }
  }
  return text.find('\0') != k_none || text.find("\xE2\x80\xA8") != k_none ||
         text.find("\xE2\x80\xA9") != k_none;
}

} // namespace

KeyedContent parse_configuration(std::string_view text) {
  ConfigurationFlattener flattener;
  if (may_exceed_reader_syntax(text) ||
      !nlohmann::json::sax_parse(remove_trailing_commas(std::string(text)), &flattener,
                                 nlohmann::json::input_format_t::json, /*strict=*/true,
                                 /*ignore_comments=*/true)) {
    throw Error("the JSON configuration provider may reject the file");
  }
  return flattener.take_content();
}

} // namespace td::fingerprint
