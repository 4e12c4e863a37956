#include "mutation_collector.hpp"

#include "td/assembly/structure.hpp"

#include <fmt/core.h>

namespace td::audit {

using namespace assembly;

std::string MutationCollector::describe_row(Token row) const {
  switch (row.get_table()) {
  case Table::type_def:
    return get_full_name(m_metadata, row);
  case Table::method_def:
  case Table::field:
    return fmt::format("{}.{}", describe_row(get_declaring_type(m_metadata, row)),
                       get_member_name(m_metadata, row));
  case Table::param:
    return fmt::format("{}({})", describe_row(m_metadata.find_owner(row, column::method_params)),
                       m_metadata.get_string(row, column::param_name));
  case Table::property:
    return "property " + std::string(m_metadata.get_string(row, column::property_name));
  default:
    return "the assembly";
  }
}

std::string MutationCollector::describe_instruction(Token method, std::ptrdiff_t offset) const {
  return fmt::format("{} ({:#010x})+IL_{:04x}", describe_row(method), method.value, offset);
}

void MutationCollector::set_owner_type(Token row) {
  switch (row.get_table()) {
  case Table::type_def:
    m_owner = row;
    return;
  case Table::method_def:
  case Table::field:
    return set_owner_type(get_declaring_type(m_metadata, row));
  case Table::param:
    return set_owner_type(m_metadata.find_owner(row, column::method_params));
  case Table::property:
    return set_owner_type(m_metadata.get_token(m_metadata.find_owner(row, column::property_map_properties),
                                               column::property_map_parent));
  default:
    m_owner = Token();
  }
}

void MutationCollector::add_mutation(const char* kind, std::string location, Bytes target_bytes,
                                     std::string bytes) {
  const std::size_t length = bytes.size();
  m_mutations[kind].push_back({std::move(location),
                               static_cast<std::size_t>(target_bytes.data() - m_file.data()), length,
                               std::move(bytes), m_owner.value});
}

void MutationCollector::add_bit_flip(const char* kind, std::string location, Bytes target_bytes) {
  add_mutation(kind, std::move(location), target_bytes, {static_cast<char>(target_bytes[0] ^ 1)});
}

void MutationCollector::add_cell_mutation(const char* kind, std::string location, Token row, Column column,
                                          std::uint32_t value) {
  const Bytes cell = m_metadata.get_cell(row, column);
  std::string bytes;
  append_bytes(bytes, value);
  add_mutation(kind, std::move(location), cell, bytes.substr(0, cell.size()));
}

} // namespace td::audit
