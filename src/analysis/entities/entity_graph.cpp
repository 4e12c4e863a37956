// The debug view has a line for each entity type, with these lines below it, indented by two more spaces on
// each level: the title of a section, its items, and their annotations.

#include "entity_graph.hpp"

#include "library_usage.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <ranges>

namespace td::analysis {

namespace {

using EntityNames = std::set<std::string_view>;
using EntityEdges = std::multimap<std::string_view, std::string_view>;

constexpr std::string_view k_entity_prefix = "  EntityType: ";

// Returns `text` up to the first of `delimiters`.
std::string_view cut_text(std::string_view text, std::initializer_list<std::string_view> delimiters) {
  for (const std::string_view delimiter : delimiters) {
    text = text.substr(0, text.find(delimiter));
  }
  return text;
}

// Returns the text after `label` in `line`, or an empty string if `line` does not contain it.
std::string_view find_value(std::string_view line, std::string_view label) {
  const std::size_t index = line.find(label);
  return index == std::string_view::npos ? std::string_view() : line.substr(index + label.size());
}

// Returns the display name at the start of `text`, which is a part of the line of an entity type.
std::string get_display_name(std::string_view text) {
  return std::string(cut_text(
      text, {" Base: ", " CLR Type: ", " Abstract", " Keyless", " Owned", " ChangeTrackingStrategy."}));
}

void add_identifiers(std::string_view text, std::set<std::string>& identifiers) {
  std::string separated(text);
  std::ranges::replace_if(
      separated,
      [](char character) {
        return std::string_view(".,+#<>()[]?:").find(character) != std::string_view::npos;
      },
      ' ');
  std::ranges::move(split(separated, ' '), std::inserter(identifiers, identifiers.end()));
}

bool is_opaque_mapping(std::string_view annotation) {
  const std::string_view name = cut_text(annotation, {": "});
  return !trim(find_value(annotation, ": ")).empty() &&
         (name == "Relational:ViewName" || name == "Relational:SqlQuery" ||
          name == "Relational:FunctionName" || name == "Relational:MappingFragments" ||
          name.ends_with("StoredProcedure"));
}

// Reads the lines of one entity type.
class EntityReader {
public:
  EntityReader(EntityGraph& graph, std::string_view header)
      : m_name(get_display_name(header)), m_entity(graph.entities[m_name]),
        m_is_owned(header.find(" Owned") != header.npos) {
    add_identifiers(m_name, m_entity.type_names);
    add_identifiers(get_display_name(find_value(header, " CLR Type: ")), m_entity.type_names);
    m_entity.member_type_names.insert(m_entity.type_names.begin(), m_entity.type_names.end());
    if (const std::string_view base = find_value(header, " Base: "); !base.empty()) {
      m_entity.relatives.insert(get_display_name(base));
    }
    m_hasher.add(header);
  }

  void add_line(std::string_view line) {
    m_hasher.add(line);
    const std::size_t indentation = line.find_first_not_of(' ');
    if (indentation == 4 && line.ends_with(": ")) {
      m_section = trim(line);
    } else if (m_section == "Foreign keys:") {
      add_foreign_key_line(line, indentation == 6);
    } else if (m_section == "Properties:" || m_section == "Complex properties:") {
      add_identifiers(find_value(line, " ("), m_entity.member_type_names);
    } else if (m_section == "Annotations:") {
      const std::string_view table_name = trim(find_value(line, " Relational:TableName: "));
      m_table_name = table_name.empty() ? m_table_name : table_name;
      m_entity.may_read_any_table |= is_opaque_mapping(trim(line));
    }
  }

  void finish_entity() {
    m_entity.checksum += m_hasher.finish();
    // By default, an owned type is in the table of its owner, or in one that is named after that.
    if (!m_table_name.empty() || !m_is_owned) {
      m_entity.table_names.insert(
          fold_name(m_table_name.empty() ? cut_text(m_name, {" (", "<"}) : m_table_name));
    }
  }

private:
  // An item has the form "Line {'OrderId'} -> Order {'Id'} Required Ownership Cascade".
  void add_foreign_key_line(std::string_view line, bool is_item) {
    m_entity.foreign_key_checksum += hash_bytes(line);
    if (const std::string_view target = is_item ? find_value(line, "} -> ") : ""; !target.empty()) {
      const bool is_ownership = find_value(target, "}").find(" Ownership") != std::string_view::npos;
      (is_ownership ? m_entity.relatives : m_entity.principals).emplace(cut_text(target, {" {"}));
    }
  }

  std::string m_name;
  EntityNode& m_entity;
  bool m_is_owned;
  Hasher m_hasher;
  std::string_view m_section;
  std::string_view m_table_name;
};

// Returns `names` and all that `first` and `second` lead to from them.
EntityNames find_reachable(EntityNames names, const EntityEdges& first, const EntityEdges& second) {
  for (std::vector<std::string_view> pending(names.begin(), names.end()); !pending.empty();) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const EntityEdges* edges : {&first, &second}) {
      for (auto [edge, end] = edges->equal_range(name); edge != end; ++edge) {
        if (names.insert(edge->second).second) {
          pending.push_back(edge->second);
        }
      }
    }
  }
  return names;
}

} // namespace

void EntityGraph::add_model(std::string_view description) {
  if (!description.starts_with("Model: ") ||
      description.find("\nDebug view threw ") != std::string_view::npos) {
    throw Error("the debug view of the model is incomplete");
  }
  std::optional<EntityReader> reader;
  const auto finish_entity = [&] {
    if (reader) {
      reader->finish_entity();
    }
    reader.reset();
  };
  for (const auto part : std::views::split(description, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (line.starts_with(k_entity_prefix)) {
      finish_entity();
      reader.emplace(*this, line.substr(k_entity_prefix.size()));
    } else if (reader && line != "Annotations: ") {
      reader->add_line(line);
    } else {
      finish_entity();
      model_checksum += hash_bytes(line);
    }
  }
  finish_entity();
  has_functions = has_functions || description.find("\n  Relational:DbFunctions: ") != std::string_view::npos;
  for (const auto& [name, entity] : entities) {
    const auto is_missing = [&](const std::string& other) { return !entities.contains(other); };
    if (std::ranges::any_of(entity.principals, is_missing) ||
        std::ranges::any_of(entity.relatives, is_missing)) {
      throw Error("the debug view of the model lacks an entity type that " + name + " refers to");
    }
  }
}

StartupResult::Checksums EntityGraph::compute_checksums() const {
  EntityEdges relatives;
  EntityEdges principals;
  EntityEdges dependents;
  std::map<std::string_view, std::string_view> first_table_users;
  Hash total = 0;
  for (const auto& [name, entity] : entities) {
    total += entity.checksum;
    EntityNames others(entity.relatives.begin(), entity.relatives.end());
    for (const std::string& table : entity.table_names) {
      others.insert(first_table_users.try_emplace(table, name).first->second);
    }
    for (const std::string_view other : others) {
      relatives.insert({{name, other}, {other, name}});
    }
    for (const std::string& principal : entity.principals) {
      principals.emplace(name, principal);
      dependents.emplace(principal, name);
    }
  }
  StartupResult::Checksums row_checksums; // Cover all that determines the rows of each entity type.
  for (const auto& [name, entity] : entities) {
    for (const std::string_view other : find_reachable({name}, relatives, principals)) {
      const EntityNode& node = entities.find(other)->second;
      row_checksums[name] += has_functions || node.may_read_any_table ? total : node.checksum;
    }
  }
  StartupResult::Checksums checksums = row_checksums;
  for (auto& [name, checksum] : checksums) {
    for (const std::string_view other : find_reachable({name}, relatives, dependents)) {
      const EntityNode& node = entities.find(other)->second;
      const Hash rows = node.has_seed_data ? row_checksums.find(other)->second : 0;
      checksum += Hasher().add(node.foreign_key_checksum).add(rows).finish();
    }
  }
  return checksums;
}

} // namespace td::analysis
