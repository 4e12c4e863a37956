#include "td/audit/mutations.hpp"
#include "td/base/error.hpp"
#include "td/base/json.hpp"

#include <nlohmann/json.hpp>

namespace td::audit {

namespace {

// The order of keys is visible to a section's readers, so it is preserved.
using Document = nlohmann::ordered_json;

// Each mutation contains the entire file.
constexpr std::size_t k_max_configuration_size = std::size_t{32} << 10U;

Document make_other_value(const Document& value) {
  if (value.is_boolean()) {
    return !value.get<bool>();
  }
  if (value.is_number()) {
    return value == 0 ? 1 : 0;
  }
  return (value.is_string() ? value.get<std::string>() : "") + "q";
}

class ConfigurationMutator {
public:
  explicit ConfigurationMutator(std::string_view text)
      : m_text_size(text.size()),
        m_root(Document::parse(remove_trailing_commas(std::string(text)), nullptr,
                               /*allow_exceptions=*/false, /*ignore_comments=*/true)) {}

  std::vector<Mutation> collect_mutations() {
    if (m_root.is_object()) {
      mutate_children(Document::json_pointer(), "");
    }
    return std::move(m_mutations);
  }

private:
  // Adds the mutations of the keys below the object or array at `pointer`, whose keys start with `prefix`.
  void mutate_children(const Document::json_pointer& pointer, const std::string& prefix) {
    const Document& parent = m_root.at(pointer);
    for (const auto& child : parent.items()) {
      const std::string key = prefix + child.key();
      if (child.value().is_structured()) {
        mutate_children(pointer / child.key(), key + ':');
      } else {
        add_replacement(key + " changes", pointer / child.key(), make_other_value(child.value()));
      }
      Document remaining = parent;
      if (parent.is_array()) {
        remaining.erase(std::stoul(child.key()));
      } else {
        remaining.erase(child.key());
      }
      add_replacement(key + " is deleted", pointer, remaining);
      if (parent.is_object()) {
        remaining[child.key() + "q"] = child.value();
        add_replacement(key + " is renamed", pointer, remaining);
      }
    }
  }

  void add_replacement(std::string location, const Document::json_pointer& pointer, const Document& value) {
    Document root = m_root;
    root.at(pointer) = value;
    m_mutations.push_back({std::move(location), 0, m_text_size, root.dump()});
  }

  std::size_t m_text_size;
  Document m_root;
  std::vector<Mutation> m_mutations;
};

} // namespace

std::vector<Mutation> find_configuration_mutations(std::string_view text) {
  try {
    return text.size() <= k_max_configuration_size ? ConfigurationMutator(text).collect_mutations()
                                                   : std::vector<Mutation>();
  } catch (const Error&) {
    return {}; // The file exceeds the maximum depth.
  }
}

} // namespace td::audit
